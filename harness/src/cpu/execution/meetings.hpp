#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runtime/cpu/abi.hpp"

namespace warpcheck {

inline constexpr unsigned max_block_threads = 1024;

// Tracks which threads of a block wait at a barrier or a warp operation, and which are ready to run. A thread is
// identified by its rank, which is its linear index in the block. As on a GPU, no thread waits for one that has
// returned. But it is a fault if a thread skips a barrier at which others wait and runs to the end of the kernel.
class Meetings {
 public:
  void begin_block(unsigned threads);
  void retire(unsigned first, unsigned end);
  void reach_end(unsigned thread, SourceLine brace, int first_line) { ending_ = {thread, brace, first_line}; }

  void join_barrier(unsigned thread, SourceLine at, bool vote);
  void join_warp(unsigned thread, SourceLine at, unsigned mask, CombineLanes combine, Lane lane);
  void ask_active_lanes(unsigned thread, SourceLine at);
  void step_aside(unsigned thread) { aside_.push_back(thread); }

  // These return the outcome of the barrier or warp operation from which a thread has just resumed.
  BarrierVotes votes() const { return last_votes_; }
  std::uint64_t lane_result(unsigned thread) const { return lanes_[thread].result; }

  bool has_ready() const { return ready_head_ != ready_tail_; }
  unsigned take_ready() { return ready_[ready_head_++ % max_block_threads]; }
  // Readies the threads that yielded, and answers __activemask() calls. Call it when every thread has started and none
  // is ready.
  void resolve_stall();

  bool all_returned() const { return live_ == 0; }
  // Describes which threads wait at which source lines. Call it when no thread can continue.
  std::string describe_deadlock() const;

 private:
  struct Wait {
    SourceLine at;
    unsigned mask;
    CombineLanes combine;
  };

  // A thread that ran to its kernel's closing brace.
  struct Ending {
    unsigned thread;
    SourceLine brace;
    int first_line;
  };

  // Each field is a mask of lanes: those that have not returned, those that wait in a warp operation, and those that
  // wait in __activemask().
  struct Warp {
    unsigned live = 0;
    unsigned meeting = 0;
    unsigned asking = 0;
  };

  void make_ready(unsigned thread) { ready_[ready_tail_++ % max_block_threads] = thread; }
  bool barrier_was_passed_by() const;
  void try_barrier();
  void try_warp(unsigned thread);
  void answer_active_lanes(unsigned warp);

  unsigned threads_ = 0;
  unsigned live_ = 0;
  std::array<Warp, max_block_threads / warp_lanes> warps_;
  std::array<Wait, max_block_threads> waits_{};
  std::array<Lane, max_block_threads> lanes_{};

  std::array<unsigned, max_block_threads> at_barrier_{};
  BarrierVotes votes_{};
  BarrierVotes last_votes_{};
  bool barrier_is_split_ = false;
  std::optional<Ending> ending_;

  std::array<unsigned, max_block_threads> ready_{};
  unsigned ready_head_ = 0;
  unsigned ready_tail_ = 0;
  std::vector<unsigned> aside_;
};

}  // namespace warpcheck
