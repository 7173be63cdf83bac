#pragma once

#include <condition_variable>
#include <cstdint>
#include <memory>
#include <mutex>

namespace warpcheck {

// Holds work back until the bytes that it needs are free. Work that needs more than all of them runs alone.
class MemoryBudget {
 public:
  // Gives its bytes back when it goes.
  using Share = std::shared_ptr<void>;

  explicit MemoryBudget(std::uint64_t bytes) : total_(bytes) {}
  Share take(std::uint64_t bytes);

 private:
  std::uint64_t total_;
  std::uint64_t taken_ = 0;
  std::mutex mutex_;
  std::condition_variable freed_;
};

// What the references of a run may hold together: 2 GiB.
MemoryBudget& reference_memory();

}  // namespace warpcheck
