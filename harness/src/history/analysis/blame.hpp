#pragma once

#include <optional>
#include <set>
#include <vector>

#include "history/analysis/case_faults.hpp"

namespace warpcheck {

// A group of failures, from any number of cases, that the same factors explain.
struct BlameGroup {
  Separation separation;  // has no factors if nothing distinguishes the failures from the passes
  // Other explanations that fit every case, and that the data cannot rule out.
  std::vector<Separation> rivals;
  bool exact = true;  // false if some lanes pass with the bad value, as on a GPU that fails now and then
  bool known = false;

  std::vector<Streak> lanes;  // one for each card
  std::vector<std::string_view> cases;
  std::set<FactorSetting> failures;
  std::set<FactorSetting> passes;
  CodeChange code = CodeChange::unknown;
  std::optional<RunIndex> broke_in;  // the earliest first failure of a lane that had passed
  std::optional<RunIndex> last_good;
  FailureTally tally;  // empty unless the fault comes and goes

  // Returns the values of `factor` that passed and that `explanation` does not count as bad.
  FactorValues good_values(const Separation& explanation, Factor factor) const;
};

// Returns the groups with the largest first and the known failures last. With `only_in`, only the faults that showed in
// that run count.
std::vector<BlameGroup> find_blame(const LaneHistory& history, const Streaks& streaks,
                                   std::optional<RunIndex> only_in = std::nullopt);

}  // namespace warpcheck
