#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>

namespace warpcheck {

// Makes work wait until enough of a memory budget is free. Work that needs more than the whole budget runs alone.
class MemoryBudget {
 public:
  // A share returns its bytes to the budget when its last copy is destroyed.
  using Share = std::shared_ptr<void>;

  explicit MemoryBudget(std::uint64_t bytes) : total_(bytes) {}
  Share reserve(std::uint64_t bytes);

 private:
  std::uint64_t total_;
  std::uint64_t taken_ = 0;
  std::mutex mutex_;
  std::condition_variable freed_;
};

// Returns the 2 GiB budget that all computations of expected values share.
MemoryBudget& reference_memory();

}  // namespace warpcheck
