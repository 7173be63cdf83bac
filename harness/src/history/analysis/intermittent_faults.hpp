#pragma once

#include "history/analysis/case_faults.hpp"

namespace warpcheck {

// Explains the failures that have come and gone in the last runs, with at most one fault for each case. A case has none
// if its failures have stopped, or if it now fails more than its past would explain.
std::vector<CaseFault> find_intermittent_faults(const LaneHistory& history, const Streaks& streaks,
                                                std::optional<RunIndex> only_in);

}  // namespace warpcheck
