#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "bisect/commit_runner.hpp"
#include "bisect/search.hpp"
#include "model/result.hpp"

namespace warpcheck {

// What one run of a commit says about the failure that is sought.
struct CommitVerdict {
  CommitAnswer answer = CommitAnswer::untestable;
  bool is_machines_fault = false;
  Cause cause = Cause::none;
  std::string detail;
};

// Returns the result in the lane of `failure`, or else one that stands in for it, or else null.
const Result* result_in_lane_of(const Result& failure, const std::vector<Result>& results);

CommitVerdict judge_commit(const CommitRun& run, const Result& failure);

// Returns whether two builds stopped at the same error, wherever that has moved.
bool is_same_build_failure(const std::string& detail, const std::string& other);

// Returns what, besides the commit, may have decided a result.
std::map<std::string, std::string> surroundings_of(const Result& result);

struct SurroundingsChange {
  std::string what;
  std::string before;
  std::string now;
};

std::vector<SurroundingsChange> what_else_changed(const Result& last_good, const Result& today);

}  // namespace warpcheck
