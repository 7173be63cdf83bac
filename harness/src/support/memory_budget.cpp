#include "support/memory_budget.hpp"

namespace warpcheck {

MemoryBudget::Share MemoryBudget::reserve(std::uint64_t bytes) {
  std::unique_lock lock(mutex_);
  freed_.wait(lock, [&] { return taken_ == 0 || taken_ + bytes <= total_; });
  taken_ += bytes;
  return {this, [this, bytes](void*) {
            const std::lock_guard giving_back(mutex_);
            taken_ -= bytes;
            freed_.notify_all();
          }};
}

MemoryBudget& reference_memory() {
  static MemoryBudget budget(std::uint64_t{2} << 30);
  return budget;
}

}  // namespace warpcheck
