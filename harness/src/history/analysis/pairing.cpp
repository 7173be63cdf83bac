#include "history/analysis/pairing.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "model/device_info.hpp"

namespace warpcheck {
namespace {

class PairingSide {
 public:
  PairingSide(const LaneHistory& history, const std::vector<LaneSample>& samples, std::optional<Factor> varied)
      : history_(history), varied_(varied) {
    const auto case_of = [&](const LaneSample& sample) { return history.lanes()[sample.lane].case_name; };
    for_each_stretch(samples, case_of,
                     [&](std::span<const LaneSample> alike) { by_case_[case_of(alike.front())] = alike; });
    for (const LaneSample& sample : samples) cards.insert(sample.slot->device);
  }

  // None of `taken_cards` may stand in for another card.
  const LaneSample* counterpart_of(const LaneSample& sample, const std::set<std::string_view>& taken_cards = {}) const {
    const StoredLane& lane = history_.lanes()[sample.lane];
    // A test that has no counterpart is compared with its program as a whole.
    const std::array names{lane.case_name, lane.id.instance};
    for (const std::string_view name : std::span(names).first(lane.id.test.empty() ? 1 : 2)) {
      const auto found = by_case_.find(name);
      if (found == by_case_.end()) continue;
      const auto same = std::ranges::lower_bound(found->second, sample.lane, {}, &LaneSample::lane);
      if (same != found->second.end() && same->slot == sample.slot && same->environment == sample.environment)
        return &*same;
      const auto closeness = [&](const LaneSample& other) { return likeness(sample, other, taken_cards); };
      const auto best = std::ranges::max_element(found->second, {}, closeness);
      if (closeness(*best)) return &*best;
    }
    return nullptr;
  }

  std::set<std::string_view> cards;

 private:
  static bool is_native(const LaneSample& sample) {
    return sample.slot->arch == native_arch_for(sample.environment->cc);
  }

  // Returns nothing if the two cannot be compared. Among other cards, one that passed comes first, so that a new card
  // is forgiven only what failed on all of them.
  std::optional<std::array<bool, 7>> likeness(const LaneSample& sample, const LaneSample& other,
                                              const std::set<std::string_view>& taken_cards) const {
    const StoredEnvironment& a = *sample.environment;
    const StoredEnvironment& b = *other.environment;
    const bool same_arch = sample.slot->arch == other.slot->arch;
    if (!same_arch && !(varied_ == Factor::device_name && is_native(sample) && is_native(other))) return std::nullopt;
    const bool same_release = a.toolkit_value == b.toolkit_value;
    if (!same_release && varied_ != Factor::toolkit &&
        history_.lanes()[sample.lane].slot->toolkit != history_.lanes()[other.lane].slot->toolkit)
      return std::nullopt;
    const bool has_devices = !a.device.empty() && !b.device.empty();
    const bool same_driver = a.driver_name == b.driver_name;
    if (has_devices && !same_driver && varied_ != Factor::driver && a.driver != b.driver) return std::nullopt;
    const bool same_card = a.device == b.device;
    const bool same_model =
        varied_ == Factor::device_name || (!a.device_name.empty() && a.device_name == b.device_name);
    if (has_devices && !same_card && (!same_model || taken_cards.contains(b.device))) return std::nullopt;
    return std::array{same_release,
                      same_arch,
                      same_card,
                      has_devices,
                      same_driver,
                      is_right(other.status),
                      sample.lane == other.lane};
  }

  const LaneHistory& history_;
  std::optional<Factor> varied_;
  std::map<std::string_view, std::span<const LaneSample>> by_case_;
};

}  // namespace

std::vector<SamplePair> pair_samples(const LaneHistory& history, const std::vector<LaneSample>& before,
                                     const std::vector<LaneSample>& after, std::optional<Factor> varied) {
  const PairingSide old_side(history, before, varied);
  const PairingSide new_side(history, after, varied);
  // A card that has gone is made up for only by a new card, or a lost GPU would hide behind its neighbours.
  const bool takes_any_card =
      !after.empty() && has_each_test_on_one_card(history.database(), history.runs()[after.front().run]);
  const auto taken_cards = takes_any_card ? std::set<std::string_view>() : old_side.cards;
  std::vector<SamplePair> pairs;
  std::vector<bool> is_paired(before.size());
  for (const LaneSample& sample : after) {
    const LaneSample* other = old_side.counterpart_of(sample);
    if (other != nullptr) is_paired[other - before.data()] = true;
    pairs.push_back({other, &sample});
  }
  for (const LaneSample& sample : before) {
    if (is_paired[&sample - before.data()]) continue;
    const LaneSample* other = new_side.counterpart_of(sample, taken_cards);
    if (other == nullptr) {
      pairs.push_back({&sample, nullptr});
    } else if (SamplePair& own = pairs[other - after.data()]; own.before == nullptr) {
      own.before = &sample;
    } else if (other->slot->device.empty() ||
               history.lanes()[other->lane].case_name != history.lanes()[sample.lane].case_name) {
      pairs.push_back({&sample, other});
    }
  }
  return pairs;
}

}  // namespace warpcheck
