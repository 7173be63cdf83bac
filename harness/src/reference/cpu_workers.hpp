#pragma once

#include <deque>
#include <memory>
#include <mutex>

#include "toolchain/product.hpp"
#include "worker/worker.hpp"

namespace warpcheck {

// Runs kernels on the CPU for their expected values. Starting a process costs far more than a small kernel, so a worker
// that ended well is used again, but only for the same source, since a kernel may have damaged its process. The class
// is thread-safe.
class CpuWorkers {
 public:
  Attempt execute(const Product& library, Execution execution);

 private:
  struct Loaded {
    SharedModule module;
    std::unique_ptr<Worker> worker;
  };
  Loaded worker_for(const Product& library);

  std::mutex mutex_;
  std::deque<Loaded> idle_;  // the most recently used first
};

}  // namespace warpcheck
