#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "history/analysis/changes.hpp"
#include "history/store/runs.hpp"
#include "model/acceptance.hpp"

namespace warpcheck {

// What --fail-on asks for.
struct FailOn {
  bool only_new = false;
  std::set<Setback> setbacks;

  // Takes the words of the flag, which the parser has checked one by one. Throws an InputError if they contradict.
  static FailOn of(const std::vector<std::string>& words);
};

struct GateRules {
  FailOn fail_on;
  std::string baseline;             // a run or a label; if empty, the previous run with the same label
  std::map<std::string, int> pool;  // GPUs required on each host, as well as the pool that the run recorded
  // If set, only this host's share of the run is judged, since the other hosts may not have ended.
  std::optional<RunPart> share;
  bool names_setbacks = false;  // compares with the baseline even if `fail_on` has no need to
  std::shared_ptr<const Acceptances> accepted = std::make_shared<Acceptances>();
  std::vector<std::string> gaps;  // known only to the caller
};

struct RunVerdict {
  StoredRun run;
  FailOn fail_on;
  std::optional<StoredRun> baseline;

  std::vector<Result> new_failures;  // all, if the run was not compared with a baseline
  std::vector<Result> old_failures;
  std::vector<Result> errors;
  std::vector<LaneChange> setbacks;  // what else is below the standard, or worse than in the baseline
  std::vector<std::string> gaps;     // lost coverage other than errors, in words

  bool is_incomplete() const { return !gaps.empty() || !errors.empty(); }
  bool counts(const LaneChange& change) const {
    return change.setback == Setback::relapse ? !(fail_on.only_new && change.is_standing)
                                              : fail_on.setbacks.contains(change.setback);
  }
  std::size_t failures() const { return new_failures.size() + (fail_on.only_new ? 0 : old_failures.size()); }
  bool has_failed() const {
    return failures() > 0 || std::ranges::any_of(setbacks, [&](const LaneChange& change) { return counts(change); });
  }
  bool passed() const { return !is_incomplete() && !has_failed(); }
  Status status() const { return is_incomplete() ? Status::error : has_failed() ? Status::fail : Status::pass; }
};

RunVerdict judge_run(const HistoryDatabase& database, const StoredRun& run, const GateRules& rules);

// Returns the run that `wanted` names or, for a label, the last run with that label before `run`. Returns nothing if
// there is no such earlier run. Throws an InputError if `wanted` is neither a run nor a label, or names `run` itself.
std::optional<StoredRun> find_baseline(std::span<const StoredRun> runs, const StoredRun& run,
                                       const std::string& wanted);

// Returns the latest run that is neither a trial nor a build that passed, if there is one. A trial has no label, in a
// history in which others have one.
const StoredRun* latest_proper_run(std::span<const StoredRun> runs);

// Like find_run(), except that `latest` does not let a build that passed hide the run before it, if that did not pass.
StoredRun run_to_judge(const HistoryDatabase& database, std::string_view wanted, const std::string& label = "");

}  // namespace warpcheck
