#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "history/store/lane_history.hpp"

namespace warpcheck {

// What a run was asked to check, and with how many GPUs.
struct RunReach {
  RunReach(const LaneHistory& history, RunIndex run);

  Scope scope;  // of all its jobs together
  std::set<Scope> jobs;
  std::map<std::string, int> pool;
  bool is_narrowed = false;                 // by a flag or a name
  bool is_one_job = false;                  // the run's other jobs may have anything else
  bool is_partial = false;                  // it may lack any test, as when it was stopped
  std::map<std::string, std::size_t> gpus;  // by model
};

// The axes on which a run need not have all that another run has, because it was asked for something else.
struct LeftOut {
  bool tests = false;
  bool cases = false;
  bool toolkits = false;
  bool archs = false;
  bool devices = false;
  bool drivers = false;
  bool gpu_count = false;

  static LeftOut by(const RunReach& run, const RunReach& other);
  auto operator<=>(const LeftOut&) const = default;
};

// The results on one side of a comparison, which answer for the results on the other.
class Side {
 public:
  // `varied` is the factor in which the sides differ by design. The samples must outlive the side.
  Side(const LaneHistory& history, const std::vector<LaneSample>& samples, std::optional<Factor> varied = {});

  // Returns the result in the same lane, or else in one that stands in for it: that of the test's whole program, or
  // that with no device. Returns null if there is none.
  const LaneSample* counterpart_of(const LaneSample& other) const;
  // Returns whether the lane is checked here, or the lanes that it stood in for are.
  bool checks(const LaneSample& other) const;
  // Returns whether the lane is one of those that were left out on purpose.
  bool leaves_out(LaneIndex lane, LeftOut left_out) const;

 private:
  using Key = std::array<std::string_view, 5>;  // the case and its slot
  using Samples = std::vector<const LaneSample*>;

  Key key_of(LaneIndex lane) const;
  std::optional<Key> native_key_of(const LaneSample& sample) const;
  const Samples* find(const Key& key) const;
  const Samples* same_lane_as(const LaneSample& other) const;

  const LaneHistory& history_;
  std::optional<Factor> varied_;
  std::map<Key, Samples> lanes_;
  std::map<std::string_view, std::set<const StoredSlot*>> slots_;  // by instance, and all under the empty name
};

}  // namespace warpcheck
