#include "cpu/execution/block_queue.hpp"

#include <algorithm>
#include <utility>

namespace warpcheck {

BlockQueue::Range BlockQueue::exchange(Range done, std::uint64_t wanted) {
  const std::scoped_lock lock(mutex_);
  if (!done.empty()) {
    running_.erase(done.first);
    ended_.notify_all();
  }
  const Range range{next_, std::min(next_ + wanted, end_)};
  if (!range.empty()) {
    running_.insert(range.first);
  }
  next_ = range.end;
  return range;
}

void BlockQueue::wait_for_earlier(Range held) {
  std::unique_lock lock(mutex_);
  ended_.wait(lock, [&] { return *running_.begin() == held.first; });
}

void BlockQueue::fail(std::uint64_t block, std::exception_ptr fault) {
  const std::scoped_lock lock(mutex_);
  end_ = next_;
  if (!fault_ || block < faulty_block_) {
    fault_ = std::move(fault);
    faulty_block_ = block;
  }
}

void BlockQueue::rethrow_fault() const {
  if (fault_) {
    std::rethrow_exception(fault_);
  }
}

}  // namespace warpcheck
