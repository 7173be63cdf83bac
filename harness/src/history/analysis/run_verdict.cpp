#include "history/analysis/run_verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "history/analysis/diff.hpp"
#include "history/analysis/run_gaps.hpp"
#include "history/analysis/standard.hpp"
#include "history/analysis/streaks.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

bool is_in_share(const GateRules& rules, const Slot& slot) {
  return !rules.share || slot.device.empty() || slot.is_on_any(rules.share->devices);
}

void sort_out_results(const HistoryDatabase& database, const GateRules& rules, const std::set<LaneKey>& old,
                      RunVerdict& verdict) {
  const StatusCounts& counts = verdict.run.counts;
  if (counts[Status::fail] + counts[Status::flaky] + counts[Status::error] == 0) return;
  auto rows = database.prepare("SELECT * FROM keyed_results WHERE run_id = ? AND status_id IN (?, ?, ?)");
  for (rows.with(verdict.run.id, id_of(Status::fail), id_of(Status::flaky), id_of(Status::error)); rows.next();) {
    Result result = result_in(rows);
    if (!is_in_share(rules, Slot::of(result))) continue;
    (result.status == Status::error      ? verdict.errors
     : old.contains(LaneKey::of(result)) ? verdict.old_failures
                                         : verdict.new_failures)
        .push_back(std::move(result));
  }
}

// Returns the lanes of the run that may be worse than before in a way that only the baseline shows.
std::vector<LaneIndex> lanes_to_compare(const LaneHistory& history, RunIndex run) {
  std::vector<LaneIndex> lanes;
  const auto examine = [&](Cards cards) {
    const LaneBounds& bounds = history.lanes()[cards[0].lane].bounds;
    const auto may_be_worse = [&](const LaneSample& card) {
      return is_unexpected_failure(card.status) ||
             ResourceUse{card.registers, card.spill_bytes}.exceeds(bounds.least_use());
    };
    if (bounds.outputs_vary() || std::ranges::any_of(cards, may_be_worse)) lanes.push_back(cards[0].lane);
    return Walk::stop;
  };
  history.for_each_batch(history.all_lanes(),
                         [&](const auto& batch) { history.walk(batch, {&run, 1}, SampleColumns::brief, examine); });
  return lanes;
}

// Returns each lane's last check, so that a night without a GPU makes no old failure new.
std::vector<LaneSample> last_checks(const LaneHistory& history, const std::vector<LaneIndex>& lanes,
                                    std::span<const RunIndex> runs) {
  std::set<LaneIndex> with_heirs(lanes.begin(), lanes.end());
  for (const LaneIndex lane : lanes)
    std::ranges::copy(history.finer_lanes(lane), std::inserter(with_heirs, with_heirs.end()));
  const Streaks streaks = lane_streaks(history, {with_heirs.begin(), with_heirs.end()}, runs, Passes::all);
  std::map<RunIndex, std::set<LaneIndex>, std::greater<>> lanes_by_run;
  for (const LaneIndex lane : lanes) {
    for (const Streak& streak : streaks[lane])
      lanes_by_run[streak.last_checked.value_or(*streak.latest_run)].insert(streak.lane);
  }
  std::vector<LaneSample> samples;
  for (const auto& [run, own] : lanes_by_run) {
    const auto older = std::ssize(samples);
    std::ranges::move(history.samples_in(run, {own.begin(), own.end()}, SampleColumns::all),
                      std::back_inserter(samples));
    std::ranges::inplace_merge(samples, samples.begin() + older, {}, &LaneSample::lane);
  }
  return samples;
}

// Adds the setbacks to the verdict, and returns the failures that the baseline had too.
std::set<LaneKey> compare_with_baseline(const HistoryDatabase& database, const GateRules& rules, RunVerdict& verdict) {
  const LaneHistory history(database, {});
  const RunIndex run = history.run_named(verdict.run.name);
  const std::vector<RunIndex> earlier = runs_like(history, history.run_named(verdict.baseline->name));
  Share share = Share::whole;
  if (rules.share && std::ranges::count(parts_of(database, *verdict.baseline), "run", &RunPart::command) > 1)
    share = Share::one_job;
  if ((rules.share && rules.share->shard.count > 1) || verdict.run.only_built != verdict.baseline->only_built)
    share = Share::some_tests;
  std::vector<LaneChange> changes =
      shortfalls_of(history, history.chosen_lanes(), run, earlier, *rules.accepted, share);

  const bool is_one_run = !rules.baseline.empty() && rules.baseline != verdict.baseline->label;
  const std::vector<LaneIndex> lanes = lanes_to_compare(history, run);
  const std::vector<LaneSample> before =
      last_checks(history, lanes, std::span(earlier).first(is_one_run ? 1 : earlier.size()));
  std::vector<LaneSample> after = history.samples_in(run, lanes, SampleColumns::all);
  // Time is the standard's to judge.
  for (LaneSample& sample : after) sample.time_ms.reset();
  Diff diff = compare_samples(history, before, after, {});
  std::ranges::copy_if(diff.changes, std::back_inserter(changes), [](const LaneChange& change) {
    return change.setback == Setback::resources || change.setback == Setback::drift;
  });

  for (LaneChange& change : changes) {
    // Errors have their own list.
    if (change.after && (change.after->status == Status::error || !is_in_share(rules, Slot::of(*change.after))))
      continue;
    // A program that has failed before is broken anew if its tests no longer run.
    if (change.kind == LaneChangeKind::broke && !change.is_standing)
      diff.old_failures.erase(LaneKey::of(*change.after));
    verdict.setbacks.push_back(std::move(change));
  }
  return std::move(diff.old_failures);
}

// Returns the stored run whose failures the parts repeat, if any.
const StoredRun* origin_of(const std::vector<RunPart>& parts, const std::vector<StoredRun>& runs) {
  const auto origin = std::ranges::find_if(
      runs, [&](const StoredRun& run) { return std::ranges::count(parts, run.name, &RunPart::reruns) > 0; });
  return origin == runs.end() ? nullptr : &*origin;
}

}  // namespace

FailOn FailOn::of(const std::vector<std::string>& words) {
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
  if (has("any") && has("new")) throw InputError("--fail-on takes `any` or `new`, not both");
  FailOn fail_on{has("new")};
  for (const Setback setback : setbacks_besides_failures) {
    if (has(name_of(setback))) fail_on.setbacks.insert(setback);
  }
  return fail_on;
}

std::optional<StoredRun> find_baseline(std::span<const StoredRun> runs, const StoredRun& run,
                                       const std::string& wanted) {
  const auto has = [&](auto field) { return std::ranges::find(runs, wanted, field) != runs.end(); };
  const bool is_label = wanted.empty() || (!has(&StoredRun::name) && (wanted == run.label || has(&StoredRun::label)));
  if (!is_label) {
    const auto starts = [&](const StoredRun& other) { return other.name.starts_with(wanted); };
    if (wanted != "latest" && std::ranges::none_of(runs, starts)) {
      throw InputError(fmt::format("--baseline: there is no run or label '{}'", wanted));
    }
    // `latest` must not mean the run being judged, or every failure would count as old.
    const bool judging_latest = wanted == "latest" && !runs.empty() && runs.back().name == run.name;
    if (judging_latest && runs.size() == 1) return std::nullopt;
    const StoredRun& named = find_run(judging_latest ? runs.first(runs.size() - 1) : runs, wanted);
    if (named.name == run.name) throw InputError("--baseline: a run cannot be its own baseline");
    return named;
  }
  const std::string& label = wanted.empty() ? run.label : wanted;
  std::optional<StoredRun> before;
  for (const StoredRun& other : runs) {
    if (other.name == run.name) break;
    if (other.label == label && other.only_built == run.only_built) before = other;
  }
  return before;
}

RunVerdict judge_run(const HistoryDatabase& database, const StoredRun& run, const GateRules& rules) {
  RunVerdict verdict{.run = run, .fail_on = rules.fail_on};
  const std::vector<RunPart> parts = rules.share ? std::vector{*rules.share} : parts_of(database, run);
  std::vector<ResultGroup> results = result_groups(database, run.id);
  std::erase_if(results, [&](const ResultGroup& group) { return !is_in_share(rules, group.slot); });
  verdict.gaps = gaps_of(parts, results, rules.pool, rules.share.has_value());
  verdict.gaps.insert(verdict.gaps.end(), rules.gaps.begin(), rules.gaps.end());

  const bool may_relapse = run.counts[Status::xfail] > 0 && !rules.accepted->empty();
  if (may_relapse || rules.names_setbacks || rules.fail_on.only_new || !rules.fail_on.setbacks.empty()) {
    const std::vector<StoredRun> runs = stored_runs(database);
    const StoredRun* origin = origin_of(parts, runs);
    verdict.baseline = find_baseline(runs, run, rules.baseline);
    // Every failure of a rerun is also in the run that it repeats, so by default that run's own baseline counts.
    for (std::size_t step = 0; origin != nullptr && rules.baseline.empty() && step < runs.size(); ++step) {
      verdict.baseline = find_baseline(runs, *origin, "");
      origin = origin_of(parts_of(database, *origin), runs);
    }
  }
  sort_out_results(database, rules,
                   verdict.baseline ? compare_with_baseline(database, rules, verdict) : std::set<LaneKey>(), verdict);
  return verdict;
}

const StoredRun* latest_proper_run(std::span<const StoredRun> runs) {
  const auto rank = [](const StoredRun& run) {
    return std::tuple(!run.label.empty(), !run.only_built || run.counts[Status::fail] > 0, &run);
  };
  return runs.empty() ? nullptr : &*std::ranges::max_element(runs, {}, rank);
}

StoredRun run_to_judge(const HistoryDatabase& database, std::string_view wanted, const std::string& label) {
  if (wanted != "latest" && label.empty()) return find_run(database, wanted);
  std::vector<StoredRun> runs = stored_runs(database);
  std::erase_if(runs, [&](const StoredRun& run) { return !label.empty() && run.label != label; });
  if (runs.empty() && !label.empty()) throw InputError("no run has the label '" + label + "'");
  const StoredRun& found = find_run(runs, wanted);
  if (wanted != "latest" || !found.only_built || !judge_run(database, found, {}).passed()) return found;
  const auto executed = std::ranges::find(runs.rbegin(), runs.rend(), false, &StoredRun::only_built);
  return executed == runs.rend() || judge_run(database, *executed, {}).passed() ? found : *executed;
}

}  // namespace warpcheck
