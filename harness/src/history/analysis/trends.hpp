#pragma once

#include <vector>

#include "history/analysis/regressions.hpp"

namespace warpcheck {

// The `time` and `resources` regressions of the chosen lanes. See slowdown.hpp for the rule on time. Resources have
// grown where spills have, or where registers need another of the blocks of 8 in which a GPU hands them out.
std::vector<Regression> find_trend_regressions(const LaneHistory& history);

}  // namespace warpcheck
