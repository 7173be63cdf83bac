#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>
#include <string>
#include <vector>

#include "plan/workload.hpp"
#include "run/job.hpp"
#include "run/scheduler.hpp"

namespace warpcheck {

struct ArtifactOptions {
  fs::path folder;  // empty to keep no artifacts
  std::uint64_t megabytes = 1024;
};

// Keeps a folder of evidence for each failure. An error in doing so never changes a verdict. The class is thread-safe.
class Artifacts final : public JobWatcher {
 public:
  // Throws an InputError if the folder cannot be made.
  Artifacts(ArtifactOptions options, const Workload& workload);
  Artifacts(const Artifacts&) = delete;
  Artifacts& operator=(const Artifacts&) = delete;
  // Says on standard error what was kept, and what could not be.
  ~Artifacts() override;

  // Tells the job to dump its buffers if the execution fails.
  void before_execution(Job& job) override;
  // Writes the artifacts of a result that is a failure, and then removes the job's dump.
  void after_result(const Job& job, const Result& result) override;

 private:
  class Keeper;

  // Returns the most bytes that one failure may use, so that a large failure leaves room for others.
  std::uint64_t share() const { return limit_ / 8; }

  fs::path folder_;
  std::uint64_t limit_;
  const Workload& workload_;
  TempFolder dumps_;
  std::atomic<std::uint64_t> watched_ = 0;

  std::mutex mutex_;
  std::uint64_t used_ = 0;
  std::size_t kept_ = 0;
  std::size_t cut_short_ = 0;
  std::string fault_;
};

}  // namespace warpcheck
