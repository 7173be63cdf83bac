#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "history/analysis/changes.hpp"
#include "history/analysis/side.hpp"

namespace warpcheck {

struct TimeRatio {
  LaneKey lane;
  double ratio = 1;  // after / before
  bool is_noise = true;
};

// What differs between two runs, or between two sides of one run.
struct Diff {
  std::string before;  // "night-7", "toolkit 12.9.86"
  std::string after;
  std::optional<Factor> varied;     // not set for two runs
  std::vector<LaneChange> changes;  // by kind
  std::vector<TimeRatio> times;
  std::set<LaneKey> old_failures;
  std::size_t checked_on_both = 0;
  bool is_incomplete = false;  // the later side has an error, or its run was cut short
  std::size_t unchanged = 0;
  std::size_t recompiled = 0;      // the unchanged lanes whose machine code differs
  std::set<std::string> upgrades;  // "driver 570.26 → 580.65 on node1"

  bool is_inconclusive() const { return is_incomplete || checked_on_both == 0; }
};

// A lane that `after` lacks is no setback if that run was asked to leave it out.
Diff compare_runs(const LaneHistory& history, RunIndex before, RunIndex after);

// Compares two sets of results, each sorted by lane, into a comparison that already has its names.
Diff compare_samples(const LaneHistory& history, const std::vector<LaneSample>& before,
                     const std::vector<LaneSample>& after, Diff named, LeftOut left_out = {});

}  // namespace warpcheck
