#pragma once

#include <vector>

#include "history/analysis/case_faults.hpp"

namespace warpcheck {

// Explains by its parameters each fault of an instance that passes nowhere, if other instances of its case pass in the
// same slots.
void explain_by_parameters(const LaneHistory& history, const Streaks& streaks, std::vector<CaseFault>& faults);

}  // namespace warpcheck
