#pragma once

#include <functional>
#include <string>
#include <vector>

#include "bisect/commit_verdict.hpp"
#include "bisect/search.hpp"
#include "model/config.hpp"

namespace warpcheck {

struct BisectRequest {
  std::string wanted;
  Selection selection;
  std::string label;
  std::string good;
  std::string bad;
  unsigned most_tries = default_bisect_tries;
};

struct NamedCommit {
  std::string id;
  std::string subject;
};

struct BisectRange {
  std::string case_name;
  NamedCommit good;
  NamedCommit bad;
  std::size_t commits = 0;
  std::vector<std::string> flags;  // those that choose the lane
};

// Each try is announced before it starts, since its build may take long.
struct BisectObserver {
  std::function<void(const std::string&)> remark;
  std::function<void(const BisectRange&)> range;
  std::function<void(const NamedCommit&, const SearchProgress&)> started;
  std::function<void(const NamedCommit&, const CommitVerdict&, Seconds)> ended;
};

struct BisectReport {
  BisectRange range;
  BisectFinding finding;
  std::vector<NamedCommit> commits;  // those of the finding
  std::string evidence;              // a failure at the first of them or at the good commit, or why one is untestable
  bool knows_last_good = false;      // the history has a pass to compare today's surroundings with
  std::vector<SurroundingsChange> changes;
};

// Finds the commit that broke a test. The tries so far are kept if it is stopped, so the same request goes on.
BisectReport bisect(const BisectRequest& request, const Config& config, const BisectObserver& observer);

}  // namespace warpcheck
