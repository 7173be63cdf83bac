#include "history/analysis/flakiness.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "history/analysis/changes.hpp"

namespace warpcheck {
namespace {

struct FlakeTrack {
  std::map<std::string_view, FlakeRate> cards;
  std::uint64_t flips = 0;
  struct Later : LaneCard {
    // The two checked results that follow the current one in time, nearest first.
    std::array<Status, 2> statuses{Status::skip, Status::skip};
    std::array<RunIndex, 2> runs{};
  };
  std::vector<Later> later;
};

void count_run(const LaneHistory& history, Cards cards, FlakeTrack& track) {
  for (const LaneSample& sample : cards) {
    if (!is_checked(sample.status)) continue;
    FlakeRate& own = track.cards[sample.slot->device];
    ++own.checked;
    if (sample.status == Status::flaky || passed_on_retry(sample.status, sample.attempts)) ++own.flaky;
  }
  if (history.runs()[cards[0].run].is_aside) return;
  follow_cards(track.later, cards, [&](FlakeTrack::Later& later, const LaneSample& sample) {
    if (!is_checked(sample.status)) return;
    const auto nothing_changed = [&](RunIndex a, RunIndex b) {
      return is_same_trial(history, history.sample_at(later, a), history.sample_at(later, b));
    };
    const auto [middle, newest] = later.runs;
    if (is_right(sample.status) && later.statuses[0] == Status::fail && is_right(later.statuses[1]) &&
        nothing_changed(sample.run, middle) && nothing_changed(middle, newest)) {
      ++track.cards[history.sample_at(later, middle).slot->device].flips;
      ++track.flips;
    }
    later.statuses = {sample.status, later.statuses[0]};
    later.runs = {sample.run, middle};
  });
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
  // can have a rate above zero. Lanes that belong to neither are not read, and if nothing is left out, a device's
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
                                 (!history.is_whole() && suspect_devices.contains(lane.slot->device)));
  });

  std::vector<FlakeTrack> tracks(history.lanes().size());
  std::vector<RunIndex> last = history.newest_first();
  last.resize(std::min(runs, last.size()));
  const auto visit = [&](Cards cards) {
    count_run(history, cards, tracks[cards[0].lane]);
    return Walk::on;
  };
  // Reading `attempts` is slower, so it is done only where it can matter.
  std::vector<LaneIndex> retried;
  std::vector<LaneIndex> others;
  for (const LaneIndex lane : lanes)
    (history.lanes()[lane].bounds.has_passed_on_retry() ? retried : others).push_back(lane);
  history.walk(retried, last, SampleColumns::all, visit);
  history.walk(others, last, SampleColumns::brief, visit);

  std::map<std::string_view, FlakeRate> cases;
  std::map<std::string_view, FlakeRate> devices;
  for (const LaneIndex lane : lanes) {
    for (const auto& [card, own] : tracks[lane].cards) {
      for (FlakeRate* total : {&cases[history.lanes()[lane].case_name], &devices[card]}) {
        total->checked += own.checked;
        total->flaky += own.flaky;
        total->flips += tracks[lane].flips > 1 ? own.flips : 0;
      }
    }
  }
  if (history.is_whole()) {
    for (auto& [device, total] : devices) total.checked = 0;
    for (const RunIndex run : last) {
      for (const ResultGroup& group : result_groups(history.database(), history.runs()[run].id)) {
        if (const auto total = devices.find(group.slot.device); total != devices.end() && is_checked(group.status))
          total->second.checked += group.count;
      }
    }
  }
  return {worst_first(cases), worst_first(devices)};
}

}  // namespace warpcheck
