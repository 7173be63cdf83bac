#include "bisect/stored_range.hpp"

#include <algorithm>
#include <ranges>
#include <tuple>

#include "history/analysis/run_verdict.hpp"
#include "history/analysis/streaks.hpp"
#include "history/store/main_line.hpp"

namespace warpcheck {
namespace {

// A test that fails one time in three passes this often in a row once in 3,000 times.
constexpr std::size_t passes_beyond_luck = 20;

bool has_failed(const LaneSample& sample) { return is_any_failure(sample.status); }

// Returns the card's passes and failures, newest first. A failed build has a lane of its own, whose passes are those of
// the lanes that it stands in for.
std::vector<LaneSample> past_of(const LaneHistory& history, const Streak& card) {
  std::vector<LaneIndex> lanes = history.finer_lanes(card.lane);
  lanes.insert(std::ranges::lower_bound(lanes, card.lane), card.lane);
  std::vector<LaneSample> past;
  history.walk(lanes, history.newest_first(), SampleColumns::all, [&](Cards cards) {
    if (history.runs()[cards[0].run].is_aside && card.counts_runs_aside == false) return Walk::on;
    const LaneSample& sample =
        *std::ranges::min_element(cards, {}, [&](const LaneSample& other) { return distance_from(card, other); });
    const bool is_own = sample.lane == card.lane;
    if (has_failed(sample) ? !is_own : !is_right(sample.status) && sample.status != Status::built) return Walk::on;
    if (past.empty() || past.back().run != sample.run) past.push_back(sample);
    if (is_own) past.back() = sample;
    return Walk::on;
  });
  return past;
}

// Returns the lane that passed until this one took its place, as with a new toolkit, or else null.
const Streak* forerunner_of(const LaneHistory& history, const Streaks& streaks, const Streak& streak) {
  const Streak* newest = nullptr;
  for (const Streak& other : streaks | std::views::join) {
    if (other.is_passing() && history.lanes()[other.lane].case_name == history.lanes()[streak.lane].case_name &&
        (newest == nullptr || other.verdict_run > newest->verdict_run))
      newest = &other;
  }
  return newest != nullptr && newest->verdict_run < streak.first_bad ? newest : nullptr;
}

std::optional<StoredRange> range_of(const LaneHistory& history, const Streaks& streaks, const Streak& streak) {
  std::vector<LaneSample> past = past_of(history, streak);
  const auto latest = std::ranges::find_if(past, [&](const LaneSample& sample) {
    return has_failed(sample) && (!streak.is_failing() || sample.run <= streak.verdict_run);
  });
  if (latest == past.end()) return std::nullopt;
  auto good = std::ranges::find(past, streak.last_good, &LaneSample::run);
  if (!streak.is_failing() || good == past.end()) good = std::find_if_not(latest, past.end(), has_failed);
  const auto first_bad = std::find_if(std::reverse_iterator(good), past.rend(), [&](const LaneSample& sample) {
    return streak.last_good && streak.is_failing() ? sample.run == streak.first_bad : has_failed(sample);
  });

  StoredRange range{.failure = history.result_of(*latest),
                    .is_standing = streak.is_failing() || latest == past.begin(),
                    .first_bad = history.result_of(first_bad == past.rend() ? *latest : *first_bad)};
  const auto good_result = [&](const LaneSample& sample) {
    range.packages[history.runs()[sample.run].name] = history.packages_of(sample);
    return history.result_of(sample);
  };
  if (good != past.end()) range.last_good = good_result(*good);
  auto oldest = good;
  for (std::size_t passes = 0; good != past.end() && passes < passes_beyond_luck; ++good) {
    passes = has_failed(*good) ? 0 : passes + 1;
    if (passes > 0) oldest = good;
  }
  if (range.last_good) range.long_good = good_result(*oldest);
  if (const Streak* other = range.last_good ? nullptr : forerunner_of(history, streaks, streak))
    range.last_good = range.long_good = good_result(history.sample_at(*other, *other->verdict_run));
  range.is_unsteady = std::ranges::count(past.begin(), oldest, Status::flaky, &LaneSample::status) > 0 ||
                      !std::is_partitioned(past.begin(), oldest, has_failed);
  for (const RunPart& part : parts_of(history.database(), history.runs()[latest->run])) {
    if (range.failure.cause == Cause::sanitizer && !part.sanitizer_tool.empty())
      range.sanitizer_tool = part.sanitizer_tool;
  }
  return range;
}

std::optional<StoredRange> best_range(const LaneHistory& history) {
  std::optional<StoredRange> best;
  const auto rank = [](const StoredRange& range) {
    const Result& failure = range.failure;
    return std::tuple(range.is_standing, failure.status != Status::xfail, range.last_good.has_value(), failure.started,
                      !failure.test.empty());
  };
  const Streaks streaks = lane_streaks(history);
  for (const std::vector<Streak>& cards : streaks) {
    for (const Streak& streak : cards) {
      if (!streak.slot->chosen || !history.lanes()[streak.lane].bounds.has_seen(is_any_failure)) continue;
      auto range = range_of(history, streaks, streak);
      if (range && (!best || rank(*range) > rank(*best))) best = std::move(range);
    }
  }
  return best;
}

}  // namespace

std::optional<StoredRange> stored_range(const HistoryDatabase& database, HistoryFilter filter) {
  // An index means nothing in the history.
  const auto is_index = [](const std::string& word) {
    return word.find_first_not_of("0123456789") == std::string::npos;
  };
  std::erase_if(filter.selection.devices, is_index);
  std::erase_if(filter.selection.excluded_devices, is_index);

  // The nights come first, since runs by hand are often of other branches or of uncommitted edits.
  std::vector<StoredRun> runs = stored_runs(database);
  mark_runs_aside(runs);
  std::erase_if(runs, std::mem_fn(&StoredRun::is_aside));
  std::vector labels{filter.label};
  if (!filter.label && !runs.empty()) labels.emplace(labels.begin(), latest_proper_run(runs)->label);
  std::optional<StoredRange> best;
  const auto rank = [](const StoredRange& range) { return std::pair(range.is_standing, range.last_good.has_value()); };
  // The flags may ask for a failure to be sought in a lane where it has not been seen.
  for (const Selection& selection : {filter.selection, Selection()}) {
    for (const auto& label : labels) {
      auto range = best_range({database, {filter.chooses_id, selection, label}});
      if (range && (!best || rank(*range) > rank(*best))) best = std::move(range);
    }
    if (best) break;
  }
  return best;
}

}  // namespace warpcheck
