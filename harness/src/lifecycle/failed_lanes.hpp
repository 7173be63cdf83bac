#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "lifecycle/earlier_run.hpp"
#include "model/lane_key.hpp"
#include "plan/workload.hpp"

namespace warpcheck {

// The tests in each lane of a case. The empty name stands for the case itself.
using TestsByLane = std::map<LaneKey, std::set<std::string>>;

// The failures of an earlier run, for --failed.
class FailedLanes {
 public:
  // `wanted` and `selection` come from the command line, and limit which failures are rerun.
  FailedLanes(const EarlierRun& earlier, const std::vector<std::string>& wanted, Selection selection);

  const std::string& run() const { return run_; }
  const std::vector<Result>& failures() const { return failures_; }
  // Returns the command line's selection. If it names no toolkits, targets or drivers, those of the failures are filled
  // in.
  Selection selection() const;
  // Returns the sanitizer's tool to rerun with: the one that found a failure, or else `asked`. Throws an InputError if
  // a rerun could not show such a failure.
  std::string sanitizer_tool(const std::string& asked) const;

  // Drops the cases that did not fail, and the failures that the command line leaves out.
  void narrow(Workload& workload);

  // Returns each failure in the lanes that repeat it on the matrix. A failure on another host's GPU is tried on
  // each local GPU that can load its build. Failures that cannot be tried are added to the workload's gaps.
  TestsByLane lanes_in(Workload& workload) const;

 private:
  std::string run_;
  bool was_incomplete_;
  std::vector<Result> failures_;
  std::vector<Result> errors_;
  std::string sanitizer_tool_;
  Selection selection_;
  bool chooses_cases_;
};

}  // namespace warpcheck
