#pragma once

#include <optional>
#include <set>
#include <vector>

#include "history/analysis/case_faults.hpp"

namespace warpcheck {

// Failures, of any number of cases, that follow the same factors.
struct BlameGroup {
  Separation separation;  // with no factors if nothing tells the failures from a pass
  // Explanations that fit every case as well, with as few values.
  std::vector<Separation> rivals;
  bool exact = true;  // false if the bad value also has passes, as a card has that fails now and then
  bool known = false;

  std::vector<LaneIndex> lanes;
  std::vector<std::string_view> cases;
  std::set<FactorSetting> failures;
  std::set<FactorSetting> passes;
  CodeChange code = CodeChange::unknown;
  std::optional<RunIndex> broke_in;  // the earliest first failure of a lane that had passed

  // The values that passed and are not among the bad.
  FactorValues good_values(const Separation& explanation, Factor factor) const;
};

// The largest first, and known failures last. See find_case_faults for `only_in`.
std::vector<BlameGroup> find_blame(const LaneHistory& history, const std::vector<LaneStreak>& streaks,
                                   std::optional<RunIndex> only_in = std::nullopt);

}  // namespace warpcheck
