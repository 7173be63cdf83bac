#include "history/analysis/flakiness.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "history/analysis/regressions.hpp"

namespace warpcheck {
namespace {

struct FlakeTrack {
  // A lane has several cards if they succeeded one another. A flip counts for the card that failed.
  std::vector<FlakeRate> cards;
  // The two checked results that follow the current sample in time, nearest first.
  std::array<std::pair<Status, RunIndex>, 2> later{{{Status::skip, 0}, {Status::skip, 0}}};
};

bool nothing_changed(const LaneHistory& history, LaneIndex lane, RunIndex a, RunIndex b) {
  auto changed = changed_between(history, history.sample_at(lane, a), history.sample_at(lane, b));
  // The revision changes with every commit, so only the hashes show whether this case changed.
  std::erase(changed, "revision");
  return changed.empty();
}

void count_sample(const LaneHistory& history, const LaneSample& sample, FlakeTrack& track) {
  const auto [middle, newest] = track.later;
  if (is_right(sample.status) && middle.first == Status::fail && is_right(newest.first) &&
      nothing_changed(history, sample.lane, sample.run, middle.second) &&
      nothing_changed(history, sample.lane, middle.second, newest.second)) {
    ++track.cards.back().flips;
  }
  if (track.cards.empty() || track.cards.back().name.data() != sample.slot->device.data())
    track.cards.push_back({sample.slot->device});
  ++track.cards.back().checked;
  if (sample.status == Status::flaky || passed_on_retry(sample.status, sample.attempts)) ++track.cards.back().flaky;
  track.later = {{{sample.status, sample.run}, middle}};
}

std::vector<FlakeRate> worst_first(const std::map<std::string_view, FlakeRate>& totals) {
  std::vector<FlakeRate> rates;
  for (const auto& [name, total] : totals) {
    if (total.flaky + total.flips > 0 && !name.empty())
      rates.push_back({name, total.checked, total.flaky, total.flips});
  }
  std::ranges::sort(rates, {}, [](const FlakeRate& rate) { return std::pair(-rate.rate(), rate.name); });
  return rates;
}

}  // namespace

Flakiness measure_flakiness(const LaneHistory& history, std::size_t runs) {
  // Only a case or a device with a flaky result or a pass on a retry, or with both a pass and a failure in one lane,
  // can have a rate above zero. Lanes that belong to neither are not read, and if all cases are chosen, a device's
  // total is known without reading.
  std::set<std::string_view> suspect_cases;
  std::set<std::string_view> suspect_devices;
  for (const StoredLane& lane : history.lanes()) {
    if (lane.bounds.has_seen(Status::flaky) || lane.bounds.has_passed_on_retry() ||
        (lane.bounds.has_seen(Status::fail) && lane.bounds.has_seen(is_right))) {
      suspect_cases.insert(lane.case_name);
      suspect_devices.insert(lane.slot->device);
    }
  }
  const auto lanes = history.lanes_where([&](LaneIndex index) {
    const StoredLane& lane = history.lanes()[index];
    return lane.slot->chosen && (suspect_cases.contains(lane.case_name) ||
                                 (!history.has_every_case() && suspect_devices.contains(lane.slot->device)));
  });

  std::vector<FlakeTrack> tracks(history.lanes().size());
  const auto visit = [&](const LaneSample& sample) {
    if (history.runs().size() - sample.run > runs) return Walk::stop;
    if (is_checked(sample.status)) count_sample(history, sample, tracks[sample.lane]);
    return Walk::on;
  };
  // Reading `attempts` is slower, so it is done only where it can matter.
  std::vector<LaneIndex> retried;
  std::vector<LaneIndex> others;
  for (const LaneIndex lane : lanes)
    (history.lanes()[lane].bounds.has_passed_on_retry() ? retried : others).push_back(lane);
  history.walk_back(retried, SampleColumns::all, visit);
  history.walk_back(others, SampleColumns::brief, visit);

  std::map<std::string_view, FlakeRate> cases;
  std::map<std::string_view, FlakeRate> devices;
  for (const LaneIndex lane : lanes) {
    std::uint64_t flips = 0;
    for (const FlakeRate& own : tracks[lane].cards) flips += own.flips;
    for (const FlakeRate& own : tracks[lane].cards) {
      for (FlakeRate* total : {&cases[history.lanes()[lane].case_name], &devices[own.name]}) {
        total->checked += own.checked;
        total->flaky += own.flaky;
        total->flips += flips > 1 ? own.flips : 0;
      }
    }
  }
  if (history.has_every_case()) {
    for (auto& [device, total] : devices) total.checked = 0;
    const auto add = [&](const SlotCount& count) {
      if (count.slot->chosen && is_checked(count.status)) devices[count.slot->device].checked += count.results;
    };
    history.for_each_count(add, static_cast<RunIndex>(history.runs().size() - std::min(runs, history.runs().size())));
  }
  return {worst_first(cases), worst_first(devices)};
}

}  // namespace warpcheck
