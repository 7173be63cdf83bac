#include "history/analysis/side.hpp"

#include <algorithm>

#include "model/device_info.hpp"

namespace warpcheck {

RunReach::RunReach(const LaneHistory& history, RunIndex run)
    : is_partial(history.runs()[run].state != RunState::complete) {
  // Jobs with different work may land on one card or on several, so each counts its own.
  std::set<std::pair<Scope, std::string>> cards;
  const auto add_card = [&](const Scope& job, const std::string& id, const std::string& name) {
    if (cards.emplace(job, id).second) ++gpus[model_of(id, name)];
  };
  for (const RunPart& part : parts_of(history.database(), history.runs()[run])) {
    jobs.insert(part.scope);
    for (const auto& [name, axis] : scope_axes) (scope.*axis).merge(std::set(part.scope.*axis));
    pool.merge(std::map(part.pool));
    is_narrowed |= !part.chosen.empty();
    is_partial |= !part.reruns.empty();
    for (const DeviceInfo& device : part.shard.count > 1 ? std::vector<DeviceInfo>() : part.devices)
      add_card(part.scope, device.id, device.name);
  }
  if (!jobs.empty()) return;
  for (const ResultGroup& group : result_groups(history.database(), history.runs()[run].id))
    add_card({}, group.slot.device, group.device_name);
}

LeftOut LeftOut::by(const RunReach& run, const RunReach& other) {
  if (run.is_one_job) return {run.is_partial, true, true, true, true, true, true};
  // A job that has not reported was not left out on purpose.
  if (!run.jobs.empty() && run.jobs.size() < other.jobs.size() && std::ranges::includes(other.jobs, run.jobs))
    return {.tests = run.is_partial, .gpu_count = run.is_partial};
  const auto chooses_otherwise = [&](auto axis) {
    return !(run.scope.*axis).empty() && run.scope.*axis != other.scope.*axis;
  };
  const auto drops_a_word = [&](auto axis, const std::string& by_default) {
    const auto words = [&](const Scope& scope) { return (scope.*axis).empty() ? std::set{by_default} : scope.*axis; };
    return !std::ranges::includes(words(run.scope), words(other.scope));
  };
  const bool has_smaller_pool = std::ranges::any_of(other.pool, [&](const auto& host) {
    return !run.pool.empty() && (!run.pool.contains(host.first) || run.pool.at(host.first) < host.second);
  });
  LeftOut left_out{.tests = run.is_partial || chooses_otherwise(&Scope::tests),
                   .cases = chooses_otherwise(&Scope::cases),
                   .toolkits = drops_a_word(&Scope::toolkits, "auto"),
                   .archs = drops_a_word(&Scope::archs, "native"),
                   .devices = drops_a_word(&Scope::devices, "gpu") || chooses_otherwise(&Scope::excluded_devices) ||
                              has_smaller_pool,
                   .drivers = drops_a_word(&Scope::drivers, "system")};
  left_out.gpu_count = left_out.tests || left_out.devices || run.jobs.size() < other.jobs.size() ||
                       (!run.pool.empty() && run.pool != other.pool);
  return left_out;
}

Side::Side(const LaneHistory& history, const std::vector<LaneSample>& samples, std::optional<Factor> varied)
    : history_(history), varied_(varied) {
  for_each_stretch(samples, std::mem_fn(&LaneSample::lane), [&](Cards cards) {
    for (const std::optional<Key>& key : {std::optional(key_of(cards[0].lane)), native_key_of(cards[0])}) {
      if (key) std::ranges::transform(cards, std::back_inserter(lanes_[*key]), [](auto& card) { return &card; });
    }
    const StoredLane& lane = history.lanes()[cards[0].lane];
    for (const std::string_view name : {lane.id.instance, std::string_view()}) slots_[name].insert(lane.slot);
  });
}

Side::Key Side::key_of(LaneIndex lane) const {
  const Slot& slot = *history_.lanes()[lane].slot;
  const auto unless = [&](Factor factor, std::string_view value) { return varied_ == factor ? "" : value; };
  return {history_.lanes()[lane].case_name, unless(Factor::toolkit, slot.toolkit), slot.arch,
          unless(Factor::device_name, slot.device), unless(Factor::driver, slot.driver_name)};
}

// Two models can also be compared by the code that each has for itself.
std::optional<Side::Key> Side::native_key_of(const LaneSample& sample) const {
  if (varied_ != Factor::device_name || sample.slot->arch != native_arch_for(sample.environment->cc)) return {};
  Key key = key_of(sample.lane);
  key[2] = "native";
  return key;
}

const Side::Samples* Side::find(const Key& key) const {
  const auto found = lanes_.find(key);
  return found == lanes_.end() ? nullptr : &found->second;
}

const Side::Samples* Side::same_lane_as(const LaneSample& other) const {
  const Samples* same = find(key_of(other.lane));
  const std::optional<Key> native = native_key_of(other);
  return same == nullptr && native ? find(*native) : same;
}

const LaneSample* Side::counterpart_of(const LaneSample& other) const {
  const Samples* found = same_lane_as(other);
  const auto [name, toolkit, arch, model, driver] = key_of(other.lane);
  const std::string_view program = history_.lanes()[other.lane].id.instance;
  for (const Key& key : {Key{name, toolkit, arch}, {program, toolkit, arch, model, driver}, {program, toolkit, arch}}) {
    if (found == nullptr) found = find(key);
  }
  if (found == nullptr) return nullptr;
  return std::ranges::min(*found, {}, [&](const LaneSample* sample) { return distance_from(other, *sample); });
}

bool Side::checks(const LaneSample& other) const {
  const auto has_check = [](const Samples* samples) {
    return samples != nullptr && std::ranges::any_of(*samples, is_checked, &LaneSample::status);
  };
  return has_check(same_lane_as(other)) || std::ranges::any_of(history_.finer_lanes(other.lane), [&](LaneIndex finer) {
           return has_check(find(key_of(finer)));
         });
}

bool Side::leaves_out(LaneIndex lane, LeftOut left_out) const {
  if (find(key_of(lane)) != nullptr) return false;
  const StoredLane& stored = history_.lanes()[lane];
  const bool has_run = slots_.contains(stored.id.instance);
  if (left_out.tests || (left_out.cases && !has_run)) return true;
  const auto lacks = [&](std::string Slot::* axis) {
    return slots_.empty() || std::ranges::none_of(slots_.at(has_run ? stored.id.instance : ""),
                                                  [&](const Slot* slot) { return slot->*axis == stored.slot->*axis; });
  };
  return (left_out.toolkits && lacks(&Slot::toolkit)) || (left_out.archs && lacks(&Slot::arch)) ||
         (left_out.devices && lacks(&Slot::device)) || (left_out.drivers && lacks(&Slot::driver_name));
}

}  // namespace warpcheck
