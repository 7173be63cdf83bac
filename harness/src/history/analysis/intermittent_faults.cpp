#include "history/analysis/intermittent_faults.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "history/analysis/odds.hpp"

namespace warpcheck {
namespace {

constexpr std::size_t most_runs = 40;
constexpr double chance_of_a_new_fault = 1e-4;
// What is less likely than this is ruled out.
const double least_log_chance = std::log(0.003);

using Results = std::vector<LaneSample>;  // of one case, the newest first

bool is_on_a_gpu(const LaneSample& result) { return !result.slot->device.empty() && result.slot->device != cpu_device; }

// Returns whether the result is one of those by which a lane has been failing since it last passed.
bool is_standing(const Streaks& streaks, const LaneSample& result) {
  return result.status == Status::fail && std::ranges::any_of(streaks[result.lane], [&](const Streak& streak) {
           return streak.is_failing() && result.run >= streak.first_bad &&
                  (result.slot->card == streak.slot->card || result.is_before(streak));
         });
}

// Commits break and mend a test too, but then it fails for a while, or in all its lanes at once. Two spells of failures
// count only if they are on one card among others.
bool comes_and_goes(const Results& results) {
  std::vector<std::size_t> failures{0};  // of each run, between two runs that have none
  std::vector<bool> all_failed{false};
  std::set<int> cards;
  std::set<int> failing_cards;
  for_each_stretch(results, std::mem_fn(&LaneSample::run), [&](Cards run) {
    failures.push_back(std::ranges::count_if(run, is_unexpected_failure, &LaneSample::status));
    all_failed.push_back(run.size() > 1 && failures.back() == run.size());
    for (const LaneSample& result : run)
      (is_unexpected_failure(result.status) ? failing_cards : cards).insert(result.slot->card);
  });
  failures.push_back(0);
  std::size_t spells = 0;
  std::size_t erratic_runs = 0;
  for (std::size_t n = 1; n + 1 < failures.size(); ++n) {
    if (failures[n] == 0) continue;
    spells += failures[n - 1] == 0 ? 1 : 0;
    erratic_runs += !all_failed[n] && failures[n] != failures[n - 1] && failures[n] != failures[n + 1] ? 1 : 0;
  }
  return std::ranges::count(results, Status::flaky, &LaneSample::status) > 0 || (spells > 2 && erratic_runs > 1) ||
         erratic_runs > 4 || (spells > 1 && failing_cards.size() == 1 && cards != failing_cards);
}

std::vector<Results> cases_that_come_and_go(const LaneHistory& history, const Streaks& streaks) {
  std::vector<RunIndex> runs = history.newest_first();
  std::erase_if(runs, [&](RunIndex run) { return history.runs()[run].is_aside && run + 1 < history.runs().size(); });
  runs.resize(std::min(runs.size(), most_runs));

  std::set<std::string_view> suspects;
  const auto has_failed = [&](LaneIndex lane) {
    const LaneBounds& bounds = history.lanes()[lane].bounds;
    return bounds.has_seen(Status::flaky) || (bounds.has_seen(Status::fail) && bounds.has_seen(is_right));
  };
  history.walk(history.lanes_where(has_failed), runs, SampleColumns::timed, [&](Cards cards) {
    const auto has_gone = [&](const LaneSample& it) {
      return is_unexpected_failure(it.status) && !is_standing(streaks, it);
    };
    if (std::ranges::none_of(cards, has_gone)) return Walk::on;
    suspects.insert(history.lanes()[cards[0].lane].case_name);
    return Walk::stop;
  });

  std::vector<Results> cases;
  history.for_each_case(history.chosen_lanes(), [&](std::span<const LaneIndex> lanes) {
    if (!suspects.contains(history.lanes()[lanes[0]].case_name)) return;
    Results results;
    history.walk({lanes.begin(), lanes.end()}, runs, SampleColumns::all, [&](Cards cards) {
      std::ranges::copy_if(cards, std::back_inserter(results), [&](const LaneSample& result) {
        return (is_right(result.status) || is_unexpected_failure(result.status)) &&
               history.text(result.cause) != name_of(Cause::build);
      });
      return Walk::on;
    });
    // A pass on the CPU says nothing about a failure on a GPU.
    if (std::ranges::any_of(results,
                            [](const LaneSample& it) { return is_unexpected_failure(it.status) && is_on_a_gpu(it); }))
      std::erase_if(results, std::not_fn(is_on_a_gpu));
    if (comes_and_goes(results)) cases.push_back(std::move(results));
  });
  return cases;
}

// Returns whether the lanes that fail now are better explained by a new fault than by the one that comes and goes.
bool has_broken_anew(const LaneHistory& history, const Streaks& streaks, const Results& results,
                     const Suspicion& best) {
  Results past;
  for (std::size_t n = 0; n < results.size(); ++n) {
    if (!is_standing(streaks, results[n])) {
      past.push_back(results[n]);
    } else if (!best.covers[n]) {
      return true;
    }
  }
  if (past.size() == results.size()) return false;
  // A test that is flaky by chance seldom fails in both of its attempts.
  const auto log_chance_of_retries = [](const Results& some) {
    const auto count = [&](Status status) -> std::size_t {
      return std::ranges::count(some, status, &LaneSample::status);
    };
    return log_chance_of({count(Status::fail), count(Status::flaky)});
  };
  // Chance may hit any of the latest results.
  FailureTally latest;
  for (auto result = results.begin(); result != results.end() && result->run == results[0].run; ++result)
    ++(result->status == Status::fail ? latest.failed : latest.passed);
  const double log_choices = -log_chance_of(latest) - std::log(latest.failed + latest.passed + 1);
  return best.weight + log_chance_of_retries(results) + log_choices - weigh_suspicions(history, past)[0].weight -
             log_chance_of_retries(past) <
         std::log(chance_of_a_new_fault);
}

bool has_stopped(const Results& results, const Suspicion& suspicion) {
  FailureTally until_last;
  std::size_t since = 0;
  for (std::size_t n = 0; n < results.size(); ++n) {
    if (suspicion.covers[n])
      ++(is_unexpected_failure(results[n].status) ? until_last.failed
         : until_last.failed > 0                  ? until_last.passed
                                                  : since);
  }
  return until_last.failed == 0 ||
         log_chance_of({until_last.failed, until_last.passed + since}) - log_chance_of(until_last) < least_log_chance;
}

CaseFault fault_of(const LaneHistory& history, const Results& results, const std::vector<Suspicion>& suspicions) {
  CaseFault fault;
  for (const Suspicion& suspicion : suspicions) {
    if (suspicion.weight - suspicions[0].weight < least_log_chance) break;
    fault.explanations.push_back(suspicion.explanation);
    fault.passes.insert(suspicion.good.begin(), suspicion.good.end());
    fault.last_good = std::max(fault.last_good, suspicion.last_good);
  }
  std::map<std::pair<LaneIndex, int>, Streak> lanes;
  for (std::size_t n = 0; n < results.size(); ++n) {
    const LaneSample& result = results[n];
    if (!is_unexpected_failure(result.status))
      fault.passes.insert(history.setting_of(result).only(std::array{Factor::device}));
    if (!suspicions[0].covers[n]) continue;
    ++(is_unexpected_failure(result.status) ? fault.tally.failed : fault.tally.passed);
    if (!is_unexpected_failure(result.status)) continue;
    fault.failures.insert(history.setting_of(result));
    Streak& streak = lanes.try_emplace({result.lane, result.slot->card}, Streak{result}).first->second;
    streak.verdict_run = streak.verdict_run.value_or(result.run);
    streak.first_bad = fault.first_bad = result.run;
  }
  for (const auto& [key, streak] : lanes) fault.lanes.push_back(streak);
  return fault;
}

// A bad card may give each case too few failures to show it, so the cases are weighed together. Returns no factors
// unless a card is beyond doubt.
Suspicion bad_cards_of(const LaneHistory& history, const std::vector<Results>& cases) {
  Results all;
  for (const Results& results : cases) all.insert(all.end(), results.begin(), results.end());
  std::ranges::stable_sort(all, std::greater(), &LaneSample::run);
  const std::vector<Suspicion> suspicions = weigh_suspicions(history, all);
  const bool is_sure = suspicions[0].explanation.involves(Factor::device) &&
                       suspicions[1].weight - suspicions[0].weight < least_log_chance;
  return is_sure ? suspicions[0] : Suspicion();
}

}  // namespace

std::vector<CaseFault> find_intermittent_faults(const LaneHistory& history, const Streaks& streaks,
                                                std::optional<RunIndex> only_in) {
  const std::vector<Results> cases = cases_that_come_and_go(history, streaks);
  Suspicion cards = cases.size() > 1 ? bad_cards_of(history, cases) : Suspicion();
  std::vector<CaseFault> faults;
  for (const Results& results : cases) {
    std::vector<Suspicion> suspicions = weigh_suspicions(history, results);
    if (has_broken_anew(history, streaks, results, suspicions[0])) continue;
    cards.covers.clear();
    bool fails_elsewhere = false;
    for (const LaneSample& result : results) {
      cards.covers.push_back(cards.explanation.bad.contains(FactorSetting::of(Factor::device, result.slot->device)));
      fails_elsewhere |= is_unexpected_failure(result.status) && !cards.covers.back();
    }
    if (!fails_elsewhere) suspicions = {cards};
    const auto fails_then = [&](const LaneSample& it) { return is_unexpected_failure(it.status) && it.run == only_in; };
    if (only_in ? std::ranges::none_of(results, fails_then) : has_stopped(results, suspicions[0])) continue;
    if (CaseFault fault = fault_of(history, results, suspicions); !fault.lanes.empty())
      faults.push_back(std::move(fault));
  }
  return faults;
}

}  // namespace warpcheck
