#pragma once

#include <map>
#include <set>

#include "history/store/lane_history.hpp"

namespace warpcheck {

// Which instances some results cover, and in which slots. This tells why a lane is not among them.
class InstancesRun {
 public:
  explicit InstancesRun(const LaneHistory& history) : history_(history) {}

  void add(const LaneSample& sample) {
    const TestId name = name_of(sample);
    anywhere_.insert(name.instance);
    by_slot_[slot_of(sample)][name.instance] |= !name.test.empty() && is_checked(sample.status);
  }

  // Returns whether this result of a whole program has given way to results of its tests.
  bool have_replaced(const LaneSample& sample) const {
    const auto slot = by_slot_.find(slot_of(sample));
    const TestId name = name_of(sample);
    return slot != by_slot_.end() && name.test.empty() && slot->second.contains(name.instance) &&
           slot->second.at(name.instance);
  }

  // Returns whether the lane is one of those that were left out on purpose.
  bool excuse(const LaneSample& gone, LeftOut left_out) const {
    const auto slot = by_slot_.find(slot_of(gone));
    const std::string_view instance = name_of(gone).instance;
    if (left_out.tests || (left_out.slots && slot == by_slot_.end())) return true;
    return left_out.cases && !anywhere_.contains(instance);
  }

 private:
  TestId name_of(const LaneSample& sample) const { return history_.lanes()[sample.lane].id; }
  const StoredSlot* slot_of(const LaneSample& sample) const { return history_.lanes()[sample.lane].slot; }

  const LaneHistory& history_;
  std::set<std::string_view> anywhere_;
  std::map<const StoredSlot*, std::map<std::string_view, bool>> by_slot_;  // true if any of its tests was checked
};

}  // namespace warpcheck
