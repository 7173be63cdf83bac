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
};

struct RunVerdict {
  StoredRun run;
  FailOn fail_on = FailOn::any;
  std::optional<StoredRun> baseline;
  bool only_built = false;  // the run came from `build`, where `built` is success

  std::vector<Result> failures;  // the failures that count against the run
  std::vector<Result> old_failures;
  std::vector<Result> errors;
  std::vector<std::string> gaps;  // lost coverage other than errors, in words

  bool is_incomplete() const { return !gaps.empty() || !errors.empty(); }
};

RunVerdict judge_run(const HistoryDatabase& database, const StoredRun& run, const GateRules& rules);

// Returns the run that `wanted` names or, for a label, the last run with that label before `run`. Returns nothing if
// there is no such earlier run. Throws an InputError if `wanted` is neither a run nor a label, or names `run` itself.
std::optional<StoredRun> find_baseline(std::span<const StoredRun> runs, const StoredRun& run,
                                       const std::string& wanted);

}  // namespace warpcheck
