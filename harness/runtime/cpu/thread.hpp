// A thread's place in the grid, its block's barrier, and shared memory.
#pragma once

#include "abi.hpp"
#include "vectors.hpp"

// These variables are static when there is only one translation unit. The compiler can then prove that no store through
// a pointer changes them, so it keeps them in registers and vectorises the loop over threads.
#ifdef WARPCHECK_SEVERAL_UNITS
#define WARPCHECK_PER_THREAD inline thread_local
#else
#define WARPCHECK_PER_THREAD static thread_local
#endif

#define WARPCHECK_CALLER ::warpcheck::SourceLine at = {__builtin_FILE(), __builtin_LINE()}

WARPCHECK_PER_THREAD uint3 threadIdx;
WARPCHECK_PER_THREAD uint3 blockIdx;
WARPCHECK_PER_THREAD dim3 blockDim;
WARPCHECK_PER_THREAD dim3 gridDim;
inline constexpr int warpSize = warpcheck::warp_lanes;

namespace warpcheck {

WARPCHECK_PER_THREAD const CpuServices* cpu_services;
WARPCHECK_PER_THREAD bool thread_has_waited;

inline unsigned rank_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

inline unsigned threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }

// Create one before any call that may run the block's other threads. Its destructor restores this thread's threadIdx,
// and tells the loop over threads to stop when this thread ends.
class Suspension {
 public:
  ~Suspension() {
    threadIdx = index_;
    thread_has_waited = true;
  }

 private:
  uint3 index_ = threadIdx;
};

inline BarrierVotes meet_block(SourceLine at, bool vote) {
  const Suspension suspension;
  return cpu_services->meet_block(rank_in_block(), at, vote);
}

inline void let_others_run() {
  const Suspension suspension;
  cpu_services->yield(rank_in_block());
}

[[noreturn]] inline void stop_kernel(SourceLine at, CpuStop why, const char* text) {
  cpu_services->stop(rank_in_block(), at, why, text);
  __builtin_unreachable();
}

// The translator inserts calls to the next six functions for local arrays, static and dynamic __shared__ variables,
// __launch_bounds__, a kernel's closing brace and a failed assert.
template <class Array>
void poison_local(Array& array) {
  // A reference has no services, and may call the same functions.
  if (!__is_trivially_constructible(Array) || cpu_services == nullptr) return;
  const std::uint32_t word = cpu_services->local_poison();
  auto* bytes = static_cast<char*>(const_cast<void*>(static_cast<const volatile void*>(&array)));
  for (std::size_t at = 0; at < sizeof array; at += 4)
    __builtin_memcpy(bytes + at, &word, sizeof array - at < 4 ? sizeof array - at : 4);
}

template <class T>
T& static_shared(const char* name) {
  return *static_cast<T*>(cpu_services->static_shared(name, sizeof(T)));
}

template <class T>
T& dynamic_shared() {
  return *static_cast<T*>(cpu_services->dynamic_shared());
}

inline void launch_bounds(unsigned threads, unsigned = 0, unsigned = 0, WARPCHECK_CALLER) {
  if (threads != 0 && threads_in_block() > threads) {
    stop_kernel(at, CpuStop::launch_bounds, "");
  }
}

inline void closing_brace(int first_line, WARPCHECK_CALLER) {
  cpu_services->reach_end(rank_in_block(), at, first_line);
}

[[noreturn]] inline void failed_assert(const char* text, const char* file, int line, const char*) {
  stop_kernel({file, line}, CpuStop::assertion, text);
}

}  // namespace warpcheck

inline void __syncthreads(WARPCHECK_CALLER) { warpcheck::meet_block(at, false); }

inline int __syncthreads_count(int vote, WARPCHECK_CALLER) { return warpcheck::meet_block(at, vote).yes; }

inline int __syncthreads_and(int vote, WARPCHECK_CALLER) { return warpcheck::meet_block(at, !vote).yes == 0; }

inline int __syncthreads_or(int vote, WARPCHECK_CALLER) { return warpcheck::meet_block(at, vote).yes != 0; }

inline void __nanosleep(unsigned) { warpcheck::let_others_run(); }

[[noreturn]] inline void __trap(WARPCHECK_CALLER) { warpcheck::stop_kernel(at, warpcheck::CpuStop::trap, ""); }

inline unsigned __isShared(const void* address) { return warpcheck::cpu_services->is_shared(address); }

// These loads and stores differ only in their cache hints, which the CPU run ignores.
// clang-format off
template <class T> T __ldg(const T* address) { return *address; }
template <class T> T __ldca(const T* address) { return *address; }
template <class T> T __ldcg(const T* address) { return *address; }
template <class T> T __ldcs(const T* address) { return *address; }
template <class T> T __ldlu(const T* address) { return *address; }
template <class T> T __ldcv(const T* address) { asm volatile("" ::: "memory"); return *address; }
template <class T> void __stcg(T* address, std::decay_t<T> value) { *address = value; }
template <class T> void __stcs(T* address, std::decay_t<T> value) { *address = value; }
template <class T> void __stwb(T* address, std::decay_t<T> value) { *address = value; }
template <class T> void __stwt(T* address, std::decay_t<T> value) { *address = value; }
// clang-format on
