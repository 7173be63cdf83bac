#pragma once

#include "history/analysis/changes.hpp"
#include "history/analysis/streaks.hpp"
#include "model/acceptance.hpp"

namespace warpcheck {

// Returns what has got worse in the chosen lanes, and has been neither fixed nor accepted.
std::vector<LaneChange> find_regressions(const LaneHistory& history, const Streaks& streaks,
                                         const Acceptances& accepted = {});

}  // namespace warpcheck
