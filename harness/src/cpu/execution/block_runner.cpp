#include "cpu/execution/block_runner.hpp"

#include <fmt/format.h>

#include <chrono>
#include <utility>

#include "model/cuda_error.hpp"

namespace warpcheck {
namespace {

// A GPU thread may have 512 KiB of local memory.
constexpr std::size_t fiber_stack_bytes = 640 * 1024;
// A runner sizes its ranges of blocks to take about this long. Shorter ranges would contend for the queue's lock, and
// longer ones would delay a block whose atomic must wait for all earlier blocks.
constexpr Seconds range_duration{50e-6};

thread_local BlockRunner* this_runner = nullptr;

}  // namespace

void BlockRunner::run(const CpuEntry& kernel, const LaunchShape& shape, void* const* arguments, std::uint32_t poison,
                      BlockQueue& queue) {
  this_runner = this;

  block_ = {services(),
            arguments,
            {shape.grid[0], shape.grid[1], shape.grid[2]},
            {shape.block[0], shape.block[1], shape.block[2]},
            {},
            &kernel};
  threads_ = static_cast<unsigned>(volume(shape.block));
  queue_ = &queue;
  poison_ = poison;
  has_local_arrays_ = false;
  shared_.begin_launch(shape.shared, poison);

  std::uint64_t wanted = 1;
  for (range_ = queue.exchange({}, wanted); !range_.empty(); range_ = queue.exchange(range_, wanted)) {
    const Clock::time_point start = Clock::now();
    has_turn_ = false;
    waited_ = {};
    for (std::uint64_t block = range_.first; block < range_.end; ++block) {
      run_block(block);
      if (fault_) {
        queue.fail(block, std::exchange(fault_, nullptr));
        break;
      }
    }
    const bool quick = Clock::now() - start - waited_ < range_duration;
    wanted = quick ? 2 * wanted : (wanted + 1) / 2;
  }
}

void BlockRunner::run_block(std::uint64_t block) {
  const CpuExtent& grid = block_.grid_size;
  block_.index = {static_cast<unsigned>(block % grid.x), static_cast<unsigned>(block / grid.x % grid.y),
                  static_cast<unsigned>(block / grid.x / grid.y)};
  meetings_.begin_block(threads_);
  shared_.poison();
  unstarted_ = 0;
  if (Context first = new_fiber(); !fault_) {
    switch_to(first, &home_);
  }

  if (!fault_ && !meetings_.all_returned()) {
    fault_ = std::make_exception_ptr(
        DeviceFault{Verdict::failed(Cause::crash, block_name() + " " + meetings_.describe_deadlock())});
  }
  if (fault_) {
    free_stacks_.clear();
    stacks_.clear();
  } else if (const auto overrun = shared_.find_overrun()) {
    fault_ = std::make_exception_ptr(DeviceFault{Verdict::failed(Cause::overrun, block_name() + " " + *overrun)});
  }
}

void BlockRunner::take_turn() {
  if (!has_turn_) {
    const Clock::time_point start = Clock::now();
    queue_->wait_for_earlier(range_);
    waited_ = Clock::now() - start;
    has_turn_ = true;
  }
}

void BlockRunner::fiber_main(Transfer from) {
  *static_cast<Context*>(from.data) = from.fctx;
  BlockRunner& self = *this_runner;
  std::byte* const stack = self.newest_stack_;
  do {
    self.in_loop_ = true;
    self.block_.kernel->run_threads(self.block_, self.unstarted_);
    if (self.in_loop_) {
      self.meetings_.retire(std::exchange(self.unstarted_, self.threads_), self.threads_);
      self.in_loop_ = false;
    } else {
      self.meetings_.retire(self.running_, self.running_ + 1);
    }
  } while (self.should_start_loop());
  self.free_stacks_.push_back(stack);
  Context ended = nullptr;
  switch_to(self.next_context(), &ended);
}

// Jumps to `next`. The handle for resuming this context is created by the jump, so the context that we jump to stores
// it in `save_at`.
void BlockRunner::switch_to(Context next, Context* save_at) {
  const Transfer from = boost::context::detail::jump_fcontext(next, static_cast<void*>(save_at));
  *static_cast<Context*>(from.data) = from.fctx;
}

// Ends the current loop over threads because `thread` is about to wait, and marks the threads that the loop ran before
// it as returned. Does nothing if `thread` has waited before.
void BlockRunner::leave_loop_at(unsigned thread) {
  if (in_loop_) {
    if (thread != unstarted_) {
      meetings_.retire(unstarted_, thread);
    }
    unstarted_ = thread + 1;
    in_loop_ = false;
  }
}

void BlockRunner::suspend(unsigned thread) {
  suspended_[thread] = nullptr;
  if (Context next = next_context()) {
    switch_to(next, &suspended_[thread]);
  }
}

// Returns the context to run next, or null if the thread that is being suspended can simply continue. Ready threads run
// before new ones, so a warp that only shuffles ends, and frees its stacks, before the next warp begins.
BlockRunner::Context BlockRunner::next_context() {
  if (should_start_loop()) {
    return new_fiber();
  }
  if (!meetings_.has_ready() && !meetings_.all_returned()) {
    meetings_.resolve_stall();
  }
  if (!meetings_.has_ready()) {
    return home_;
  }
  running_ = meetings_.take_ready();
  return suspended_[running_];
}

BlockRunner::Context BlockRunner::new_fiber() {
  if (free_stacks_.empty()) {
    try {
      // The stack tops are staggered, because at equal page offsets they would compete for the same few cache lines.
      const std::size_t stagger = stacks_.size() * 5 * 64 % 4096;
      free_stacks_.push_back(stacks_.emplace_back(fiber_stack_bytes).bytes().data() + fiber_stack_bytes - stagger);
    } catch (...) {
      fault_ = std::current_exception();
      return home_;
    }
  }
  newest_stack_ = free_stacks_.back();
  free_stacks_.pop_back();
  return boost::context::detail::make_fcontext(newest_stack_, fiber_stack_bytes, fiber_main);
}

// Runs `action`. If it throws, records the fault and abandons the block without returning, because no exception may
// unwind through the kernel's frames.
template <class Action>
auto BlockRunner::or_abandon(Action action) {
  try {
    return action();
  } catch (...) {
    fault_ = std::current_exception();
  }
  Context abandoned = nullptr;
  switch_to(home_, &abandoned);
  __builtin_unreachable();
}

const CpuServices* BlockRunner::services() {
  static constexpr CpuServices table{
      .meet_block =
          [](unsigned thread, SourceLine at, bool vote) {
            BlockRunner& self = *this_runner;
            self.leave_loop_at(thread);
            self.meetings_.join_barrier(thread, at, vote);
            self.suspend(thread);
            return self.meetings_.votes();
          },
      .meet_warp =
          [](unsigned thread, SourceLine at, unsigned mask, CombineLanes combine, Lane lane) {
            BlockRunner& self = *this_runner;
            self.or_abandon([&] { self.check_mask(thread, at, mask); });
            self.leave_loop_at(thread);
            self.meetings_.join_warp(thread, at, mask, combine, lane);
            self.suspend(thread);
            return self.meetings_.lane_result(thread);
          },
      .active_lanes =
          [](unsigned thread, SourceLine at) {
            BlockRunner& self = *this_runner;
            self.leave_loop_at(thread);
            self.meetings_.ask_active_lanes(thread, at);
            self.suspend(thread);
            return static_cast<unsigned>(self.meetings_.lane_result(thread));
          },
      .yield =
          [](unsigned thread) {
            BlockRunner& self = *this_runner;
            self.leave_loop_at(thread);
            self.meetings_.step_aside(thread);
            self.suspend(thread);
          },
      .take_turn = [] { this_runner->take_turn(); },
      .is_shared = [](const volatile void* address) { return this_runner->shared_.holds(address); },
      .static_shared = [](const char* name, std::size_t bytes) -> void* {
        return this_runner->or_abandon([=] { return this_runner->shared_.add_static(name, bytes); });
      },
      .dynamic_shared = [] { return this_runner->shared_.dynamic(); },
      .stop =
          [](unsigned thread, SourceLine at, CpuStop why, const char* text) {
            this_runner->or_abandon([=] { throw this_runner->stopped(thread, at, why, text); });
          },
      .reach_end = [](unsigned thread, SourceLine brace,
                      int first_line) { this_runner->meetings_.reach_end(thread, brace, first_line); },
      .local_poison =
          [] {
            this_runner->has_local_arrays_ = true;
            return this_runner->poison_;
          },
  };
  return &table;
}

void BlockRunner::check_mask(unsigned thread, SourceLine at, unsigned mask) const {
  if ((mask >> thread % warp_lanes & 1) == 0) {
    throw DeviceFault{Verdict::failed(
        Cause::crash, fmt::format("{}:{}: thread {} of {} is not in the mask {:#010x} of its own warp operation",
                                  at.file, at.line, thread, block_name(), mask))};
  }
}

DeviceFault BlockRunner::stopped(unsigned thread, SourceLine at, CpuStop why, const char* text) const {
  const auto fault = [&](int code, const std::string& what) {
    const std::string detail = fmt::format("{}: {}:{}: {}", cuda_error_name(code), at.file, at.line, what);
    return DeviceFault{Verdict::failed(Cause::cuda_error, detail, {.cuda_error = code})};
  };
  if (why == CpuStop::launch_bounds) {
    return fault(cuda_error::invalid_value, fmt::format("a block of {} threads exceeds the launch bounds", threads_));
  }
  const std::string who = fmt::format("thread {} of {}", thread, block_name());
  return why == CpuStop::trap ? fault(cuda_error::launch_failed, who + " trapped")
                              : fault(cuda_error::failed_assert, fmt::format("assert({}) failed in {}", text, who));
}

std::string BlockRunner::block_name() const {
  return fmt::format("block [{}, {}, {}]", block_.index.x, block_.index.y, block_.index.z);
}

}  // namespace warpcheck
