#pragma once

#include <optional>
#include <set>
#include <vector>

#include "history/analysis/separation.hpp"
#include "history/analysis/streaks.hpp"

namespace warpcheck {

enum class CodeChange { unknown, same, changed };

struct FailureTally {
  std::size_t failed = 0;
  std::size_t passed = 0;
};

// Failures of one case that have one explanation.
struct CaseFault {
  bool known = false;         // true if the failures are `xfail`
  std::vector<Streak> lanes;  // one for each card
  std::set<FactorSetting> failures;
  std::set<FactorSetting> passes;
  // Those that the data cannot tell apart, the likeliest first. One without factors stands for nothing that is
  // recorded.
  std::vector<Separation> explanations;
  CodeChange code = CodeChange::unknown;  // whether the failures' machine code differs from the passes'
  // The fault began between these runs, if it was not always there.
  std::optional<RunIndex> last_good;
  std::optional<RunIndex> first_bad;
  FailureTally tally;  // of the results that the first explanation covers, if the fault comes and goes
};

// Explains the failures of one case from every lane's latest verdict and, for a failing lane, its last pass and first
// failure. With `only_in`, failures whose latest verdict is from another run are left out.
std::vector<CaseFault> find_steady_faults(const LaneHistory& history, const Streaks& streaks,
                                          std::span<const LaneIndex> lanes_of_case, std::optional<RunIndex> only_in);

}  // namespace warpcheck
