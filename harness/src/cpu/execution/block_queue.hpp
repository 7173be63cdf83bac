#pragma once

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <set>

namespace warpcheck {

// Hands a grid's blocks to host threads in order, and lets a thread wait for all earlier blocks to end.
class BlockQueue {
 public:
  struct Range {
    std::uint64_t first = 0;
    std::uint64_t end = 0;

    bool empty() const { return first == end; }
  };

  explicit BlockQueue(std::uint64_t blocks) : end_(blocks) {}

  // Marks the blocks in `done` as ended and returns up to `wanted` more. The range is empty when none are left.
  Range exchange(Range done, std::uint64_t wanted);
  void wait_for_earlier(Range held);

  // Records a fault and stops handing out blocks. The earliest block's fault is kept, so the report never varies.
  void fail(std::uint64_t block, std::exception_ptr fault);
  void rethrow_fault() const;

 private:
  std::mutex mutex_;
  std::condition_variable ended_;
  std::uint64_t next_ = 0;
  std::uint64_t end_;
  std::set<std::uint64_t> running_;  // the first block of each range that is being run
  std::exception_ptr fault_;
  std::uint64_t faulty_block_ = 0;
};

}  // namespace warpcheck
