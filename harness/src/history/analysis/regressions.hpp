#pragma once

#include <optional>
#include <string>
#include <vector>

#include "history/analysis/streaks.hpp"

namespace warpcheck {

// A slowdown, a growth in resources or a missing GPU is no longer reported once it has lasted more runs than this.
inline constexpr std::size_t regression_lifetime = 100;

enum class RegressionKind { status, toolkit, driver, coverage, time, resources };

std::string_view name_of(RegressionKind kind);

struct Regression {
  RegressionKind kind = RegressionKind::status;
  LaneIndex lane = 0;
  RunIndex last_good = 0;  // for `toolkit` and `driver`, the run in which the older one passed
  RunIndex first_bad = 0;
  std::vector<std::string_view> changed;  // the fields that differ between the good result and the bad result
  std::string detail;
};

// Returns the regressions that have not been fixed, sorted by kind and then by lane.
std::vector<Regression> find_regressions(const LaneHistory& history, const std::vector<LaneStreak>& streaks);

// Returns which of revision, case_hash, toolkit_version, driver and code_hash are set in both samples and differ.
std::vector<std::string_view> changed_between(const LaneHistory& history, const LaneSample& a, const LaneSample& b);

}  // namespace warpcheck
