#include "history/analysis/run_verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "history/analysis/run_gaps.hpp"
#include "history/store/result_row.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

bool is_in_share(const GateRules& rules, const Slot& slot) {
  return !rules.share || slot.device.empty() || slot.is_on_any(rules.share->devices);
}

void sort_out_results(const HistoryDatabase& database, const GateRules& rules, const std::set<LaneKey>& forgiven,
                      RunVerdict& verdict) {
  const StatusCounts& counts = verdict.run.counts;
  if (counts[Status::fail] + counts[Status::flaky] + counts[Status::error] == 0) return;
  auto rows = database.prepare("SELECT * FROM keyed_results WHERE run_id = ? AND status_id IN (?, ?, ?)");
  for (rows.with(verdict.run.id, id_of(Status::fail), id_of(Status::flaky), id_of(Status::error)); rows.next();) {
    Result result;
    read_result_row(rows, result);
    if (!is_in_share(rules, Slot::of(result))) continue;
    (result.status == Status::error           ? verdict.errors
     : forgiven.contains(LaneKey::of(result)) ? verdict.old_failures
                                              : verdict.failures)
        .push_back(std::move(result));
  }
}

bool run_is_complete(const HistoryDatabase& database, const StoredRun& run) {
  return run.counts[Status::error] == 0 &&
         gaps_of(parts_of(database, run), result_groups(database, run.id), {}).empty();
}

// Returns the baseline, and behind it the runs with its label back to one that was complete and not narrowed. Otherwise
// one night without a GPU would hide every test that is lost on the next, and make every old failure new.
std::vector<RunIndex> baseline_runs(const LaneHistory& history, const GateRules& rules, const RunVerdict& verdict) {
  const StoredRun& baseline = *verdict.baseline;
  const RunIndex newest = history.run_named(baseline.name);
  if (!rules.baseline.empty() && rules.baseline != baseline.label) return {newest};
  std::vector<RunIndex> runs;
  constexpr std::size_t most_runs = 30;
  for (RunIndex index = newest + 1; index-- > 0 && runs.size() < most_runs;) {
    const StoredRun& run = history.runs()[index];
    if (run.label != baseline.label || run.only_built != baseline.only_built) continue;
    runs.push_back(index);
    if (!left_out_beside(history.database(), run, verdict.run).any() && run_is_complete(history.database(), run)) break;
  }
  return runs;
}

Diff compare_with_baseline(const HistoryDatabase& database, const GateRules& rules, const RunVerdict& verdict) {
  // The lanes of other hosts may be still to come.
  const bool is_one_share =
      rules.share && std::ranges::count(parts_of(database, *verdict.baseline), "run", &RunPart::command) > 1;
  const LaneHistory history(database, {});
  return compare_runs(
      history, baseline_runs(history, rules, verdict), history.run_named(verdict.run.name),
      {.slots = is_one_share,
       .tests = verdict.run.state != RunState::complete || (rules.share && rules.share->shard.count > 1)});
}

// Returns the stored run whose failures the parts repeat, if any.
const StoredRun* origin_of(const std::vector<RunPart>& parts, const std::vector<StoredRun>& runs) {
  const auto origin = std::ranges::find_if(
      runs, [&](const StoredRun& run) { return std::ranges::count(parts, run.name, &RunPart::reruns) > 0; });
  return origin == runs.end() ? nullptr : &*origin;
}

}  // namespace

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
  verdict.gaps = gaps_of(parts, results, rules.pool, rules.share ? Extent::one_share : Extent::whole_run);

  if (rules.names_setbacks || rules.fail_on.only_new || !rules.fail_on.setbacks.empty()) {
    const std::vector<StoredRun> runs = stored_runs(database);
    const StoredRun* origin = origin_of(parts, runs);
    verdict.baseline = find_baseline(runs, run, rules.baseline);
    // Every failure of a rerun is also in the run that it repeats, so by default that run's own baseline counts.
    for (std::size_t step = 0; origin != nullptr && rules.baseline.empty() && step < runs.size(); ++step) {
      verdict.baseline = find_baseline(runs, *origin, "");
      origin = origin_of(parts_of(database, *origin), runs);
    }
  }
  Diff diff = verdict.baseline ? compare_with_baseline(database, rules, verdict) : Diff();
  sort_out_results(database, rules, rules.fail_on.only_new ? diff.old_failures : std::set<LaneKey>(), verdict);
  for (LaneChange& change : diff.changes) {
    // Failures and errors have their own lists.
    const bool is_listed =
        change.setback == Setback::new_failure || (change.after && change.after->status == Status::error);
    if (change.setback != Setback::none && !is_listed && (!change.after || is_in_share(rules, Slot::of(*change.after))))
      verdict.setbacks.push_back(std::move(change));
  }
  return verdict;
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
