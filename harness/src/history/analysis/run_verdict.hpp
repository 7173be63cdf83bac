#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "history/analysis/diff.hpp"
#include "history/store/runs.hpp"

namespace warpcheck {

struct GateRules {
  FailOn fail_on;
  std::string baseline;             // a run or a label; if empty, the previous run with the same label
  std::map<std::string, int> pool;  // GPUs required on each host, as well as the pool that the run recorded
  // If set, only this host's share of the run is judged, since the other hosts may not have ended.
  std::optional<RunPart> share;
  bool names_setbacks = false;  // compares with the baseline even if `fail_on` has no need to
};

struct RunVerdict {
  StoredRun run;
  FailOn fail_on;
  std::optional<StoredRun> baseline;

  std::vector<Result> failures;  // the failures that count against the run
  std::vector<Result> old_failures;
  std::vector<Result> errors;
  std::vector<LaneChange> setbacks;  // what else is worse than in the baseline
  std::vector<std::string> gaps;     // lost coverage other than errors, in words

  bool is_incomplete() const { return !gaps.empty() || !errors.empty(); }
  bool counts(const LaneChange& change) const { return fail_on.setbacks.contains(change.setback); }
  bool has_failed() const {
    return !failures.empty() || std::ranges::any_of(setbacks, [&](const LaneChange& change) { return counts(change); });
  }
  bool passed() const { return !is_incomplete() && !has_failed(); }
  Status status() const { return is_incomplete() ? Status::error : has_failed() ? Status::fail : Status::pass; }
};

RunVerdict judge_run(const HistoryDatabase& database, const StoredRun& run, const GateRules& rules);

// Returns the run that `wanted` names or, for a label, the last run with that label before `run`. Returns nothing if
// there is no such earlier run. Throws an InputError if `wanted` is neither a run nor a label, or names `run` itself.
std::optional<StoredRun> find_baseline(std::span<const StoredRun> runs, const StoredRun& run,
                                       const std::string& wanted);

// Like find_run(), except that `latest` does not let a build that passed hide the run before it, if that did not pass.
StoredRun run_to_judge(const HistoryDatabase& database, std::string_view wanted, const std::string& label = "");

}  // namespace warpcheck
