#pragma once

#include <optional>
#include <set>
#include <vector>

#include "history/analysis/separation.hpp"
#include "history/analysis/streaks.hpp"

namespace warpcheck {

enum class CodeChange { unknown, same, changed };

// Failures of one case that have one explanation.
struct CaseFault {
  bool known = false;                // true if the failures are `xfail`
  std::vector<const Streak*> lanes;  // one for each card
  FailureAccount account;
  std::set<FactorSetting> passes;
  CodeChange code = CodeChange::unknown;  // whether the failures' machine code differs from the passes'
};

// Explains the failures of each case from every chosen lane's latest verdict and, for a failing lane, its last pass and
// first failure. With `only_in`, failures whose latest verdict is from another run are left out.
std::vector<CaseFault> find_case_faults(const LaneHistory& history, const Streaks& streaks,
                                        std::optional<RunIndex> only_in);

}  // namespace warpcheck
