#pragma once

#include <boost/context/detail/fcontext.hpp>

#include <array>
#include <cstdint>
#include <deque>
#include <exception>
#include <string>
#include <vector>

#include "cpu/execution/block_queue.hpp"
#include "cpu/execution/fenced_memory.hpp"
#include "cpu/execution/meetings.hpp"
#include "cpu/execution/shared_memory.hpp"
#include "device/device.hpp"
#include "runtime/cpu/abi.hpp"
#include "support/system.hpp"

namespace warpcheck {

// Runs blocks, one at a time, on one host thread.
//
// A block starts as a plain loop over its CUDA threads, on a fiber. A thread that has to wait keeps that fiber, and a
// new loop on another fiber runs the remaining threads. A kernel that never waits therefore needs only one fiber per
// block, and the threads always run in the same order.
class BlockRunner {
 public:
  // Runs blocks until the queue is empty. A fault is recorded in the queue instead of being thrown.
  void run(const CpuEntry& kernel, const LaunchShape& shape, void* const* arguments, std::uint32_t poison,
           BlockQueue& queue);
  // Discards the static __shared__ variables. Call it before this runner is used with a new library or host thread.
  void forget_shared_variables() { shared_.forget_variables(); }
  bool has_used_scratch_memory() const { return has_local_arrays_ || shared_.has_variables(); }

 private:
  // Boost's low-level contexts are used because a faulty block's fibers must be dropped without unwinding the kernel's
  // frames.
  using Context = boost::context::detail::fcontext_t;
  using Transfer = boost::context::detail::transfer_t;

  static const CpuServices* services();
  static void fiber_main(Transfer from);

  void run_block(std::uint64_t block);
  void take_turn();

  void leave_loop_at(unsigned thread);
  void suspend(unsigned thread);
  bool should_start_loop() const { return !meetings_.has_ready() && unstarted_ < threads_; }
  Context next_context();
  Context new_fiber();
  static void switch_to(Context next, Context* save_at);

  template <class Action>
  auto or_abandon(Action action);
  void check_mask(unsigned thread, SourceLine at, unsigned mask) const;
  DeviceFault stopped(unsigned thread, SourceLine at, CpuStop why, const char* text) const;
  std::string block_name() const;

  CpuBlock block_{};
  unsigned threads_ = 0;
  std::uint32_t poison_ = 0;
  bool has_local_arrays_ = false;

  BlockQueue* queue_ = nullptr;
  BlockQueue::Range range_;
  bool has_turn_ = false;
  Seconds waited_{};

  Meetings meetings_;
  SharedMemory shared_;

  unsigned unstarted_ = 0;  // the first rank not yet started; while a loop runs, the rank at which it began
  bool in_loop_ = false;    // true while the running thread has never waited
  unsigned running_ = 0;    // the rank of the running thread, when `in_loop_` is false
  std::array<Context, max_block_threads> suspended_{};
  Context home_ = nullptr;
  std::exception_ptr fault_;

  std::deque<FencedMemory> stacks_;
  std::vector<std::byte*> free_stacks_;  // the top address of each unused stack
  std::byte* newest_stack_ = nullptr;
};

}  // namespace warpcheck
