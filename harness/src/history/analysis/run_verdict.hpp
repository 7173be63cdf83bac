#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "history/store/runs.hpp"

namespace warpcheck {

enum class FailOn { any, new_failures };

struct GateRules {
  FailOn fail_on = FailOn::any;
  std::string baseline;             // a run or a label; if empty, the previous run with the same label
  std::map<std::string, int> pool;  // GPUs required on each host, as well as the pool that the run recorded
  // If set, only this host's share of the run is judged, since the other hosts may not have ended.
  std::optional<RunPart> share;
};

struct RunVerdict {
  StoredRun run;
  FailOn fail_on = FailOn::any;
  std::optional<StoredRun> baseline;

  std::vector<Result> failures;  // the failures that count against the run
  std::vector<Result> old_failures;
  std::vector<Result> errors;
  std::vector<std::string> gaps;  // lost coverage other than errors, in words

  bool is_incomplete() const { return !gaps.empty() || !errors.empty(); }
  bool passed() const { return !is_incomplete() && failures.empty(); }
};

RunVerdict judge_run(const HistoryDatabase& database, const StoredRun& run, const GateRules& rules);

// Returns the run that `wanted` names or, for a label, the last run with that label before `run`. Returns nothing if
// there is no such earlier run. Throws an InputError if `wanted` is neither a run nor a label, or names `run` itself.
std::optional<StoredRun> find_baseline(std::span<const StoredRun> runs, const StoredRun& run,
                                       const std::string& wanted);

// Like find_run(), except that `latest` does not let a build that passed hide the run before it, if that did not pass.
StoredRun run_to_judge(const HistoryDatabase& database, std::string_view wanted, const std::string& label = "");

}  // namespace warpcheck
