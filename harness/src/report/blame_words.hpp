#pragma once

#include <string>

#include "history/analysis/blame.hpp"

namespace warpcheck {

// "fails with toolkit 12.6.85 and later on all 8 GPUs; last good 12.4.131; the machine code changed"
std::string blame_sentence(const LaneHistory& history, const BlameGroup& group, const Separation& explanation);

// Returns a sentence that names the rival explanations and suggests a run to decide between them. Returns an empty
// string if the group has no rivals.
std::string blame_doubt(const LaneHistory& history, const BlameGroup& group);

// Returns the lines that follow the sentence: the commits that may be to blame, any doubt, and what to run next.
std::vector<std::string> blame_notes(const LaneHistory& history, const BlameGroup& group);

// "5 failing tests in 160 lanes (a, b and 3 more)"
std::string blame_extent(const BlameGroup& group);

}  // namespace warpcheck
