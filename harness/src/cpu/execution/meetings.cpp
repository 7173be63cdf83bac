#include "cpu/execution/meetings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <map>

#include "support/text.hpp"

namespace warpcheck {
namespace {

bool same_file(SourceLine a, SourceLine b) { return a.file == b.file || std::strcmp(a.file, b.file) == 0; }

bool same_line(SourceLine a, SourceLine b) { return a.line == b.line && same_file(a, b); }

unsigned lane_bit(unsigned thread) { return 1U << thread % warp_lanes; }

// Returns the mask of the lanes of `warp` whose rank in the block is less than `end`.
unsigned lanes_below(unsigned end, unsigned warp) {
  const unsigned count = end - std::min(end, warp * warp_lanes);
  return count >= warp_lanes ? ~0U : (1U << count) - 1;
}

template <class Visit>
void each_thread(unsigned warp, unsigned lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) {
    visit(warp * warp_lanes + std::countr_zero(lanes));
  }
}

}  // namespace

void Meetings::begin_block(unsigned threads) {
  threads_ = live_ = threads;
  for (unsigned warp = 0; warp * warp_lanes < threads; ++warp) {
    warps_[warp] = {.live = lanes_below(threads, warp)};
  }
  votes_ = {};
  barrier_is_split_ = false;
  ending_.reset();
  ready_head_ = ready_tail_;
  aside_.clear();
}

void Meetings::retire(unsigned first, unsigned end) {
  live_ -= end - first;
  for (unsigned warp = first / warp_lanes; warp * warp_lanes < end; ++warp) {
    warps_[warp].live &= ~lanes_below(end, warp) | lanes_below(first, warp);
    each_thread(warp, warps_[warp].meeting, [this](unsigned thread) { try_warp(thread); });
  }
  try_barrier();
}

void Meetings::join_barrier(unsigned thread, SourceLine at, bool vote) {
  waits_[thread].at = at;
  at_barrier_[votes_.threads++] = thread;
  votes_.yes += vote ? 1 : 0;
  barrier_is_split_ |= !same_line(at, waits_[at_barrier_[0]].at);
  try_barrier();
}

// Returns whether a thread reached the kernel's closing brace while others wait at a barrier. Only a barrier in the
// kernel's own body counts, because a thread may have returned early from a called function that contains one.
bool Meetings::barrier_was_passed_by() const {
  if (!ending_ || votes_.threads == 0) {
    return false;
  }
  const SourceLine barrier = waits_[at_barrier_[0]].at;
  return same_file(barrier, ending_->brace) && ending_->first_line <= barrier.line &&
         barrier.line <= ending_->brace.line;
}

void Meetings::try_barrier() {
  if (votes_.threads != live_ || barrier_is_split_ || barrier_was_passed_by()) {
    return;
  }
  for (unsigned k = 0; k < votes_.threads; ++k) {
    make_ready(at_barrier_[k]);
  }
  last_votes_ = votes_;
  votes_ = {};
}

void Meetings::join_warp(unsigned thread, SourceLine at, unsigned mask, CombineLanes combine, Lane lane) {
  waits_[thread] = {at, mask, combine};
  lanes_[thread] = lane;
  warps_[thread / warp_lanes].meeting |= lane_bit(thread);
  try_warp(thread);
}

// Completes the warp operation of `thread` once every live lane in its mask waits with the same operation and mask. The
// lanes may wait at different source lines.
void Meetings::try_warp(unsigned thread) {
  const unsigned warp = thread / warp_lanes;
  const Wait& wait = waits_[thread];
  const unsigned present = wait.mask & warps_[warp].live;
  if ((present & ~warps_[warp].meeting) != 0) {
    return;
  }
  bool agreed = true;
  each_thread(warp, present, [&](unsigned other) {
    agreed &= waits_[other].mask == wait.mask && waits_[other].combine == wait.combine;
  });
  if (agreed) {
    wait.combine(&lanes_[warp * warp_lanes], present);
    warps_[warp].meeting &= ~present;
    each_thread(warp, present, [this](unsigned other) { make_ready(other); });
  }
}

void Meetings::ask_active_lanes(unsigned thread, SourceLine at) {
  waits_[thread].at = at;
  warps_[thread / warp_lanes].asking |= lane_bit(thread);
}

// Answers __activemask() for the lanes that wait at the earliest source line. The other lanes keep waiting so that
// these can catch up with them, which models the greatest convergence that a GPU could show.
void Meetings::answer_active_lanes(unsigned warp) {
  unsigned& asking = warps_[warp].asking;
  SourceLine earliest = waits_[warp * warp_lanes + std::countr_zero(asking)].at;
  each_thread(warp, asking, [&](unsigned thread) {
    earliest = waits_[thread].at.line < earliest.line ? waits_[thread].at : earliest;
  });
  unsigned together = 0;
  each_thread(warp, asking,
              [&](unsigned thread) { together |= same_line(waits_[thread].at, earliest) ? lane_bit(thread) : 0; });
  asking &= ~together;
  each_thread(warp, together, [&](unsigned thread) {
    lanes_[thread].result = together;
    make_ready(thread);
  });
}

void Meetings::resolve_stall() {
  for (unsigned warp = 0; warp * warp_lanes < threads_; ++warp) {
    if (warps_[warp].asking != 0) {
      answer_active_lanes(warp);
    }
  }
  for (const unsigned thread : aside_) {
    make_ready(thread);
  }
  aside_.clear();
}

std::string Meetings::describe_deadlock() const {
  std::map<std::string, std::vector<unsigned>> waiting_at;
  for (unsigned warp = 0; warp * warp_lanes < threads_; ++warp) {
    each_thread(warp, warps_[warp].live, [&](unsigned thread) {
      const auto& [at, mask, combine] = waits_[thread];
      const bool in_warp = (warps_[warp].meeting & lane_bit(thread)) != 0;
      const std::string what =
          in_warp ? fmt::format("a warp operation with mask {:#010x}", mask) : "the block's barrier";
      waiting_at[fmt::format("{}:{}: {}", at.file, at.line, what)].push_back(thread);
    });
  }
  std::string text = "has a barrier that some threads never reach";
  for (const auto& [place, threads] : waiting_at) {
    text += fmt::format("\n{} holds {}, from thread {}", place, counted(threads.size(), "thread"), threads.front());
  }
  if (ending_ && barrier_was_passed_by()) {
    text += fmt::format("\nthread {} passed it by and ran to the kernel's end, which CUDA leaves undefined",
                        ending_->thread);
  }
  return text;
}

}  // namespace warpcheck
