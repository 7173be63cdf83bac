#pragma once

#include <span>
#include <vector>

#include "history/analysis/case_faults.hpp"

namespace warpcheck {

// One way to explain failures that come and go: they happen at some rate where one factor has a bad value, and hardly
// ever elsewhere.
struct Suspicion {
  Separation explanation;
  std::set<FactorSetting> good;
  std::vector<bool> covers;  // for each result
  // The chance of this explanation and of these very results, as a logarithm.
  double weight = 0;
  std::optional<RunIndex> last_good;  // for the revision: the last run that was almost surely before the fault
};

// Returns a suspicion for each factor and package in which the results differ, and one without factors, the likeliest
// first. The results have the newest first, and each is a pass or a failure.
std::vector<Suspicion> weigh_suspicions(const LaneHistory& history, std::span<const LaneSample> results);

// Returns the logarithm of the chance of one order of these results, at a rate of failure that is not known.
double log_chance_of(FailureTally tally);

}  // namespace warpcheck
