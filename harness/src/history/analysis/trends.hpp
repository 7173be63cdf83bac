#pragma once

#include <vector>

#include "history/analysis/regressions.hpp"

namespace warpcheck {

// Returns the `time` and `resources` regressions of the chosen lanes. See slowdown.hpp for the rule on time. Resources
// regress if spills grow, or if the kernel needs another block of 8 registers, the unit that a GPU allocates.
std::vector<Regression> find_trend_regressions(const LaneHistory& history);

}  // namespace warpcheck
