#pragma once

#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "model/lane_key.hpp"
#include "plan/workload.hpp"
#include "run/scheduler.hpp"

namespace warpcheck {

// Carries out --update-golden. A first run takes one lane's outputs as candidates. The recorded run then holds every
// lane to those, so that lanes which disagree fail as they would against any reference.
class GoldenUpdate final : private JobWatcher {
 public:
  // Throws an InputError if no case has a golden file.
  explicit GoldenUpdate(Workload& workload);

  // Runs the cases, and writes the files if nothing failed. Returns a line for each file that was written.
  std::vector<std::string> run(GpuPool& pool, const RunOptions& options, const RunObserver& observer);

 private:
  struct Candidate {
    std::pair<bool, LaneKey> rank;  // a GPU's lane is preferred to the CPU's, and then the first
    Datum datum;
    fs::path dump;
    std::string change;  // how it differs from the golden file
  };

  void before_execution(Job& job) override;
  void after_result(const Job& job, const Result& result) override;

  void find_candidates(GpuPool& pool, RunOptions options);
  // Makes the cases expect the candidates that differ from their files, and returns the names of those cases.
  std::set<std::string> adopt_candidates();

  Workload& workload_;
  TempFolder folder_;
  std::mutex mutex_;
  std::size_t dumps_ = 0;
  std::map<fs::path, Candidate> candidates_;  // by golden file
};

}  // namespace warpcheck
