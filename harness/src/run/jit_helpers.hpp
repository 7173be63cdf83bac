#pragma once

#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "run/job.hpp"
#include "worker/worker.hpp"

namespace warpcheck {

// Workers that only load PTX. A GPU's own worker could compile just one module at a time, so these fill the run's JIT
// cache ahead of it. They decide no verdict: what they fail to compile, the GPU's worker tries itself. The class is
// thread-safe.
class JitHelpers {
 public:
  explicit JitHelpers(const std::vector<DeviceInfo>& devices) : devices_(devices) {}

  void compile(const Job& job);
  // Waits for the helpers at work and ends them all. No more start while the returned value lives.
  std::shared_ptr<void> keep_off_the_gpus();

 private:
  struct Team {
    std::size_t busy = 0;
    bool is_refused = false;
    std::vector<std::unique_ptr<Worker>> idle;
  };
  std::size_t most_helpers(const DeviceInfo& device) const;

  const std::vector<DeviceInfo>& devices_;
  std::mutex mutex_;
  std::size_t bans_ = 0;
  std::condition_variable freed_;
  std::map<const DeviceInfo*, Team> teams_;
};

}  // namespace warpcheck
