#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "history/store/lane_history.hpp"

namespace warpcheck {

// A lane that changed in several ways gets the first kind that applies.
enum class LaneChangeKind { broke, mended, status, removed, added, output, resources };

std::string_view name_of(LaneChangeKind kind);

struct LaneChange {
  LaneChangeKind kind = LaneChangeKind::status;
  LaneIndex lane = 0;
  std::optional<LaneSample> before;
  std::optional<LaneSample> after;
};

struct RunDiff {
  std::vector<LaneChange> changes;  // by kind, then by lane
  std::size_t unchanged = 0;
  std::size_t recompiled = 0;      // the unchanged lanes whose machine code differs
  std::set<std::string> upgrades;  // "driver 570.26 → 580.65 on node1"
};

RunDiff diff_runs(const LaneHistory& history, RunIndex before, RunIndex after);

}  // namespace warpcheck
