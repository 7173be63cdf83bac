#include "history/analysis/streaks.hpp"

#include <algorithm>
#include <tuple>

namespace warpcheck {
namespace {

// A lane with no device cannot run, so `built` counts as good there.
bool is_good_in(const StoredLane& lane, Status status) {
  return is_right(status) || (status == Status::built && lane.slot->device.empty());
}

bool was_ever_good(const StoredLane& lane) {
  return std::ranges::any_of(all_statuses, [&](Status s) { return is_good_in(lane, s) && lane.bounds.has_seen(s); });
}

Walk extend_streak(LaneStreak& streak, const StoredLane& lane, const LaneSample& older) {
  if (!streak.latest_run) {
    streak.latest_run = older.run;
    streak.latest = older.status;
  }
  if (!streak.last_checked) (is_checked(older.status) ? streak.last_checked : streak.first_unchecked) = older.run;

  const bool good = is_good_in(lane, older.status);
  if (!streak.verdict_run && (good || is_wrong(older.status))) {
    streak.verdict_run = older.run;
    streak.verdict = older.status;
  }
  if (is_wrong(older.status)) streak.first_bad = older.run;
  if (good && streak.first_bad) streak.last_good = older.run;
  if (good) return Walk::stop;
  const bool more_to_find = was_ever_good(lane) || (!streak.verdict_run && lane.bounds.has_seen(is_wrong));
  return more_to_find ? Walk::on : Walk::stop;
}

// Finds the first failure of lanes that never passed. Walking forward is cheaper than walking back through every
// failure.
void date_lanes_that_never_passed(const LaneHistory& history, std::vector<LaneStreak>& streaks) {
  const auto never_passed = [&](LaneIndex lane) {
    return streaks[lane].is_failing() && !was_ever_good(history.lanes()[lane]);
  };
  history.walk_forward(history.lanes_where(never_passed), SampleColumns::brief, [&](const LaneSample& sample) {
    if (!is_wrong(sample.status)) return Walk::on;
    streaks[sample.lane].first_bad = sample.run;
    return Walk::stop;
  });
}

// Clears the streak of a lane with no device if its build has since had a verdict on a device. A failed build is
// recorded in that lane, and would otherwise look broken for ever.
void retire_superseded_builds(const LaneHistory& history, std::vector<LaneStreak>& streaks) {
  for_each_build(history, [&](std::span<const LaneIndex> lanes) {
    LaneStreak& first = streaks[lanes.front()];
    const auto is_newer = [&](LaneIndex lane) { return streaks[lane].verdict_run > first.latest_run; };
    if (history.lanes()[lanes.front()].slot->device.empty() && std::ranges::any_of(lanes, is_newer)) first = {};
  });
}

// Clears the streak of a lane whose card has left, if a card that came in its place has since had a verdict.
void retire_departed_cards(const LaneHistory& history, std::vector<LaneStreak>& streaks) {
  for_each_build(history, [&](std::span<const LaneIndex> lanes) {
    const auto newest =
        streaks[std::ranges::max(lanes, {}, [&](LaneIndex lane) { return streaks[lane].verdict_run; })].verdict_run;
    for (const LaneIndex lane : lanes) {
      const StoredSlot& own = *history.lanes()[lane].latest;
      const auto replaces_it = [&](LaneIndex other) {
        const StoredSlot& heir = *history.lanes()[other].latest;
        return streaks[other].verdict_run > streaks[lane].latest_run && heir.driver_name == own.driver_name &&
               history.succession().is_replaced(own.device, heir.device);
      };
      if (streaks[lane].latest_run && streaks[lane].latest_run < newest && std::ranges::any_of(lanes, replaces_it))
        streaks[lane] = {};
    }
  });
}

// Clears the streak of a program's own lane if its tests have since had a verdict, for the same reason.
void retire_superseded_programs(const LaneHistory& history, std::vector<LaneStreak>& streaks) {
  const auto& lanes = history.lanes();
  const auto unwell = [&](LaneIndex lane) { return streaks[lane].latest_run && !is_right(streaks[lane].latest); };
  history.for_each_case(history.lanes_where(unwell), [&](std::span<const LaneIndex> of_case) {
    for (const LaneIndex test : history.lanes_of_tests(of_case.front())) {
      const StoredSlot& tested = *lanes[test].slot;
      for (const LaneIndex lane : of_case) {
        if (covers_test(*lanes[lane].slot, tested) && streaks[test].verdict_run > streaks[lane].latest_run)
          streaks[lane] = {};
      }
    }
  });
}

}  // namespace

std::vector<LaneStreak> lane_streaks(const LaneHistory& history) {
  std::vector<LaneStreak> streaks(history.lanes().size());
  history.walk_back(history.lanes_where([](LaneIndex) { return true; }), SampleColumns::brief,
                    [&](const LaneSample& sample) {
                      return extend_streak(streaks[sample.lane], history.lanes()[sample.lane], sample);
                    });
  date_lanes_that_never_passed(history, streaks);
  retire_superseded_builds(history, streaks);
  retire_superseded_programs(history, streaks);
  retire_departed_cards(history, streaks);
  return streaks;
}

void for_each_build(const LaneHistory& history, const std::function<void(std::span<const LaneIndex>)>& visit) {
  const auto build_of = [&](LaneIndex index) {
    const StoredLane& lane = history.lanes()[index];
    return std::tie(lane.case_name, lane.slot->toolkit, lane.slot->arch);
  };
  for_each_stretch(history.lanes_where([](LaneIndex) { return true; }), build_of, visit);
}

bool covers_test(const Slot& program, const Slot& test) { return program == test || program == test.without_device(); }

}  // namespace warpcheck
