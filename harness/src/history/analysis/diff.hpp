#pragma once

#include <array>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "history/store/lane_history.hpp"

namespace warpcheck {

enum class LaneChangeKind { broke, mended, status, removed, added, output, slower, faster, resources };
std::string_view name_of(LaneChangeKind kind);

// The ways in which a change can be for the worse. Their names are the words of --fail-on.
enum class Setback { none, new_failure, coverage, slower, resources, drift };
std::string_view name_of(Setback setback);
inline constexpr std::array setbacks_besides_failures{Setback::coverage, Setback::slower, Setback::resources,
                                                      Setback::drift};

// What --fail-on asks for.
struct FailOn {
  bool only_new = false;
  std::set<Setback> setbacks;

  // Takes the words of the flag, which the parser has checked one by one. Throws an InputError if they contradict.
  static FailOn of(const std::vector<std::string>& words);
};

// A lane whose verdict is the same may have several changes, such as `output` and `slower`.
struct LaneChange {
  LaneChangeKind kind = LaneChangeKind::status;
  Setback setback = Setback::none;
  LaneKey lane;
  std::optional<Result> before;
  std::optional<Result> after;
  std::vector<std::string_view> changed;  // see changed_between()
};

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

// What the later side need not have, for each lane of the history. If it is empty, the later side needs every lane.
using LeftOutByLane = std::vector<LeftOut>;

// `before` lists runs, the newest first, and each lane is taken from the newest in which it checked anything. A lane
// that `after` lacks is no setback if that run was narrowed to leave it out, or if `left_out` covers it.
Diff compare_runs(const LaneHistory& history, const std::vector<RunIndex>& before, RunIndex after,
                  LeftOut left_out = {});

// Compares two sets of results, each sorted by lane, into a comparison that already has its names.
Diff compare_samples(const LaneHistory& history, const std::vector<LaneSample>& before,
                     const std::vector<LaneSample>& after, Diff named, const LeftOutByLane& left_out = {});

}  // namespace warpcheck
