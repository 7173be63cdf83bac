#include "history/analysis/run_verdict.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "history/store/result_row.hpp"
#include "history/store/stored_parts.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

using GpusByHost = std::map<std::string, std::set<std::string>>;

// Returns only the GPUs that checked a result. A GPU that was present but checked nothing gives no coverage.
GpusByHost working_gpus(const HistoryDatabase& database, const StoredRun& run) {
  auto rows = database.prepare(
      "SELECT DISTINCT host, device FROM results WHERE run = ? AND device != 'cpu' "
      "AND status IN ('pass', 'fail', 'flaky', 'xfail', 'xpass')");
  GpusByHost gpus;
  for (rows.with(run.name); rows.next();) gpus[rows.text(0)].insert(rows.text(1));
  return gpus;
}

void add_pool_gaps(const std::map<std::string, int>& pool, const GpusByHost& gpus, std::vector<std::string>& gaps) {
  for (const auto& [host, wanted] : pool) {
    const auto brought = gpus.contains(host) ? std::ssize(gpus.at(host)) : 0;
    if (brought < wanted) {
      gaps.push_back(fmt::format("the pool needs {} on {}, but {} gave a verdict", counted(wanted, "GPU"), host,
                                 brought == 0 ? "none" : fmt::format("only {}", brought)));
    }
  }
}

void add_part_gaps(const RunPart& part, std::vector<std::string>& gaps) {
  const std::string where = part.host.empty() ? "" : " on " + part.host;
  if (part.state == RunState::running) {
    gaps.push_back(fmt::format("the run has not ended{}: it is still going, or it was killed", where));
  } else if (part.state == RunState::interrupted && (part.command != cut_off_command || part.gaps.empty())) {
    gaps.push_back(fmt::format("the run was interrupted{}", where));
  }
  for (const std::string& gap : part.gaps) {
    gaps.push_back(part.host.empty() || contains(gap, part.host) ? gap : fmt::format("{}: {}", part.host, gap));
  }
}

void find_gaps(const HistoryDatabase& database, std::map<std::string, int> pool, RunVerdict& verdict) {
  const auto parts = parts_of(database, verdict.run);
  const auto is_build = [](const RunPart& part) { return part.command == "build"; };
  verdict.only_built = !parts.empty() && std::ranges::all_of(parts, is_build);
  for (const RunPart& part : parts) {
    add_part_gaps(part, verdict.gaps);
    if (is_build(part)) continue;
    for (const auto& [host, count] : part.pool) pool[host] = std::max(pool[host], count);
  }
  if (!pool.empty()) add_pool_gaps(pool, working_gpus(database, verdict.run), verdict.gaps);

  const auto counts_as_checked = [&](Status status) {
    return verdict.run.counts[status] > 0 && (is_checked(status) || (status == Status::built && verdict.only_built));
  };
  if (std::ranges::none_of(all_statuses, counts_as_checked)) verdict.gaps.emplace_back("nothing was checked");
}

void sort_out_results(const HistoryDatabase& database, RunVerdict& verdict) {
  const StatusCounts& counts = verdict.run.counts;
  if (counts[Status::fail] + counts[Status::flaky] + counts[Status::error] == 0) return;
  auto rows = database.prepare("SELECT * FROM keyed_results WHERE run_id = ? AND status_id IN (?, ?, ?)");
  auto status_in = database.prepare("SELECT status FROM result_rows WHERE run = ? AND lane = ?");
  constexpr int lane_column = result_fields.size() + 1;
  // A failure is old if the baseline had `fail` or the same status. A flaky lane that now fails outright is a new
  // failure.
  const auto failed_already = [&](Status now) {
    const auto id = verdict.baseline ? status_in.find(verdict.baseline->id, rows.integer(lane_column)) : std::nullopt;
    return id && (all_statuses.at(*id) == Status::fail || all_statuses.at(*id) == now);
  };
  for (rows.with(verdict.run.id, id_of(Status::fail), id_of(Status::flaky), id_of(Status::error)); rows.next();) {
    Result result;
    read_result_row(rows, result);
    if (result.status == Status::error) {
      verdict.errors.push_back(std::move(result));
    } else {
      (failed_already(result.status) ? verdict.old_failures : verdict.failures).push_back(std::move(result));
    }
  }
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
    if (other.label == label) before = other;
  }
  return before;
}

RunVerdict judge_run(const HistoryDatabase& database, const StoredRun& run, const GateRules& rules) {
  RunVerdict verdict{.run = run, .fail_on = rules.fail_on};
  if (rules.fail_on == FailOn::new_failures) {
    verdict.baseline = find_baseline(stored_runs(database), run, rules.baseline);
  }
  find_gaps(database, rules.pool, verdict);
  sort_out_results(database, verdict);
  return verdict;
}

}  // namespace warpcheck
