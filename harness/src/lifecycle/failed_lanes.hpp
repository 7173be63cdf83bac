#pragma once

#include <set>
#include <string>
#include <vector>

#include "lifecycle/earlier_run.hpp"
#include "model/lane_key.hpp"
#include "plan/workload.hpp"

namespace warpcheck {

// The failures of an earlier run, for --failed.
class FailedLanes {
 public:
  // The command line's own choices narrow them.
  FailedLanes(const EarlierRun& earlier, const std::vector<std::string>& wanted, Selection selection);

  const std::vector<Result>& failures() const { return failures_; }
  // The command line's selection; where it names no toolkit or target, those that failed.
  Selection selection() const;
  // Drops the cases that did not fail, and the failures that the command line leaves out.
  void narrow(Workload& workload);

  // The lanes that repeat the failures on the matrix's devices. A failure on
  // another host's GPU is tried on each GPU here that can load it. One that cannot be tried becomes a gap.
  std::set<LaneKey> lanes_in(Workload& workload) const;

 private:
  std::vector<Result> failures_;
  Selection selection_;
  bool chooses_cases_;
};

}  // namespace warpcheck
