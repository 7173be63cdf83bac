#pragma once

#include <map>
#include <string>
#include <vector>

#include "history/store/runs.hpp"

namespace warpcheck {

// Counts the results of one part of a run, by status and by device.
class Tally {
 public:
  void add(const Result& result);

  const StatusCounts& counts() const { return counts_; }
  bool has_failures() const { return counts_[Status::fail] + counts_[Status::flaky] > 0; }
  // Describes lost coverage: a GPU that could run nothing, fewer GPUs than `pool` asks for, or nothing checked at all.
  std::vector<std::string> gaps(const RunPart& part) const;

 private:
  struct DeviceCounts {
    std::string host;
    std::uint64_t verdicts = 0;
    std::uint64_t ruled_out = 0;  // lanes skipped by their case's own `requires`
    std::uint64_t all = 0;
  };

  StatusCounts counts_;
  std::map<std::string, DeviceCounts> by_device_;
};

}  // namespace warpcheck
