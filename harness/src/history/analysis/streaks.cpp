#include "history/analysis/streaks.hpp"

#include <algorithm>

namespace warpcheck {
namespace {

// A lane with no device cannot run, so `built` counts as good there.
bool is_good_in(const StoredLane& lane, Status status) {
  return is_right(status) || (status == Status::built && lane.slot->device.empty());
}

bool was_ever_good(const StoredLane& lane) {
  return lane.bounds.has_seen(is_right) || (lane.slot->device.empty() && lane.bounds.has_seen(Status::built));
}

// The main line's verdict is still to come, and overrules what is found here.
void extend_aside(Streak& streak, const LaneSample& older, bool good) {
  if (streak.counts_runs_aside == false || streak.last_good) return;
  (good ? streak.last_good : streak.first_bad) = older.run;
  if (streak.verdict_run) return;
  streak.verdict_run = older.run;
  streak.verdict = older.status;
}

void extend_streak(Streak& streak, const StoredLane& lane, const LaneSample& older, bool is_aside) {
  if (streak.is_whole) return;
  if (!streak.latest_run) {
    streak.latest_run = older.run;
    streak.is_lean = !is_aside && older.registers &&
                     !ResourceUse{older.registers, older.spill_bytes}.exceeds(lane.bounds.least_use());
  }
  if (!streak.last_checked && is_checked(older.status)) streak.last_checked = older.run;

  const bool good = is_good_in(lane, older.status);
  if (good || is_steady_failure(older.status)) {
    if (!streak.counts_runs_aside) streak.counts_runs_aside = is_aside && !good;
    if (is_aside) return extend_aside(streak, older, good);
    if (*streak.counts_runs_aside) streak.last_good.reset();
    if (*streak.counts_runs_aside && !good) {
      streak.counts_runs_aside = false;
      streak.verdict_run.reset();
    }
  }
  if (!streak.verdict_run && (good || is_steady_failure(older.status))) {
    streak.verdict_run = older.run;
    streak.verdict = older.status;
  }
  if (is_steady_failure(older.status)) {
    streak.first_bad = older.run;
    streak.last_good.reset();
  }
  if (good && streak.first_bad && !streak.last_good) streak.last_good = older.run;
  streak.is_whole = good || !(was_ever_good(lane) || (!streak.verdict_run && lane.bounds.has_seen(is_steady_failure)));
}

// Finds the first failure of lanes that never passed. Walking forward is cheaper than walking back through every
// failure.
void date_lanes_that_never_passed(const LaneHistory& history, std::span<const RunIndex> runs, Streaks& streaks) {
  const auto never_passed = [&](LaneIndex lane) {
    return std::ranges::any_of(streaks[lane], &Streak::is_failing) && !was_ever_good(history.lanes()[lane]);
  };
  history.walk(history.lanes_where(never_passed), std::vector(runs.rbegin(), runs.rend()), SampleColumns::brief,
               [&](Cards cards) {
                 if (std::ranges::none_of(cards, is_steady_failure, &LaneSample::status)) return Walk::on;
                 for (Streak& streak : streaks[cards[0].lane]) streak.first_bad = cards[0].run;
                 return Walk::stop;
               });
}

}  // namespace

Streaks lane_streaks(const LaneHistory& history, const std::vector<LaneIndex>& lanes, std::span<const RunIndex> runs,
                     Passes passes) {
  // A card that sat out this many runs has left, although no other came in its place.
  constexpr RunIndex longest_absence = 20;
  Streaks streaks(history.lanes().size());
  const auto extend = [&](Cards cards) {
    const LaneIndex lane = cards[0].lane;
    std::vector<Streak>& own = streaks[lane];
    const bool is_aside = passes == Passes::of_main_line && history.runs()[cards[0].run].is_aside;
    own.reserve(cards.size());
    const std::size_t present = own.size();
    follow_cards(own, cards, [&](Streak& streak, const LaneSample& older) {
      extend_streak(streak, history.lanes()[lane], older, is_aside);
    });
    // Where cards take turns, another's pass may date the break more closely than a card's own.
    for (Streak& streak : own) {
      if (!streak.is_whole && streak.first_bad && !streak.last_good && !is_aside &&
          std::ranges::all_of(cards, is_right, &LaneSample::status))
        streak.last_good = cards[0].run;
    }
    const bool is_recent = *own[0].latest_run - cards[0].run < longest_absence;
    if (!is_recent) own.resize(present);
    const std::int64_t last_arrival = std::ranges::max(own, {}, &Streak::arrival).arrival;
    const auto present_cards = std::ranges::count_if(
        history.pieces_of(lane), [&](const LaneHistory::Piece& piece) { return piece.highest_run >= last_arrival; });
    const bool lacks_a_card = is_recent && std::ssize(own) < present_cards;
    return lacks_a_card || !std::ranges::all_of(own, &Streak::is_whole) ? Walk::on : Walk::stop;
  };
  history.for_each_batch(lanes, [&](const auto& batch) { history.walk(batch, runs, SampleColumns::brief, extend); });
  date_lanes_that_never_passed(history, runs, streaks);

  // A failed build or program has a lane of its own, which would otherwise look broken for ever.
  for (const LaneIndex lane : lanes) {
    for (const LaneIndex finer : history.finer_lanes(lane)) {
      for (const Streak& heir : streaks[finer])
        std::erase_if(streaks[lane], [&](const Streak& streak) {
          return (streak.counts_runs_aside == true ? heir.last_checked : heir.verdict_run) > streak.latest_run;
        });
    }
  }
  return streaks;
}

}  // namespace warpcheck
