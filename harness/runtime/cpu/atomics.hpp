// Atomics and fences. A block's threads share one host thread, and a device-wide atomic on global memory first waits
// for all earlier blocks to end. So a plain update is atomic, and updates always happen in the same order.
#pragma once

#include "thread.hpp"

namespace warpcheck {

enum class AtomicScope : std::uint8_t { block, device };

WARPCHECK_PER_THREAD unsigned idle_atomics;
WARPCHECK_PER_THREAD unsigned idle_atomics_block;

// Yields now and then, because an atomic that changes nothing may be part of a loop that waits for another thread. The
// count restarts with each block, so that it does not depend on which host thread runs the block.
inline void note_idle_atomic() {
  const unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  idle_atomics = idle_atomics_block == block ? idle_atomics + 1 : 1;
  idle_atomics_block = block;
  if (idle_atomics % 256 == 0) {
    let_others_run();
  }
}

template <class T, class Change>
T atomic_update(AtomicScope scope, T* address, Change change) {
  if (scope == AtomicScope::device && !cpu_services->is_shared(address)) {
    cpu_services->take_turn();
  }
  const T before = *address;
  const T after = change(before);
  *address = after;
  if (__builtin_memcmp(&before, &after, sizeof(T)) == 0) {
    note_idle_atomic();
  }
  return before;
}

// An atomic sum of signed integers wraps, and so is nothing for UBSan to find.
template <class T>
T atomic_sum(const T*, T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    __builtin_add_overflow(a, b, &a);
    return a;
  } else {
    return a + b;
  }
}

// A GPU's float atomicAdd on global memory flushes subnormals to zero, whatever the compiler's flags say.
inline float atomic_sum(const float* address, float a, float b) {
  const auto flushed = [](float x) { return fabsf(x) < 0x1p-126F ? copysignf(0, x) : x; };
  return cpu_services->is_shared(address) ? a + b : flushed(flushed(a) + flushed(b));
}

}  // namespace warpcheck

#define WARPCHECK_SCOPED_ATOMIC(name, scope, after, ...)                                                           \
  template <class T>                                                                                               \
  T name(T* address, __VA_ARGS__) {                                                                                \
    return warpcheck::atomic_update(warpcheck::AtomicScope::scope, address, [=](T before) -> T { return after; }); \
  }

#define WARPCHECK_ATOMIC(name, after, ...)                           \
  WARPCHECK_SCOPED_ATOMIC(name, device, after, __VA_ARGS__)          \
  WARPCHECK_SCOPED_ATOMIC(name##_system, device, after, __VA_ARGS__) \
  WARPCHECK_SCOPED_ATOMIC(name##_block, block, after, __VA_ARGS__)

// clang-format off
WARPCHECK_ATOMIC(atomicAdd, warpcheck::atomic_sum(address, before, value), std::decay_t<T> value)
WARPCHECK_ATOMIC(atomicSub, warpcheck::atomic_sum(address, before, T(0U - unsigned(value))), std::decay_t<T> value)
WARPCHECK_ATOMIC(atomicExch, value, std::decay_t<T> value)
WARPCHECK_ATOMIC(atomicMin, value < before ? value : before, std::decay_t<T> value)
WARPCHECK_ATOMIC(atomicMax, value > before ? value : before, std::decay_t<T> value)
WARPCHECK_ATOMIC(atomicInc, before >= limit ? 0 : before + 1, std::decay_t<T> limit)
WARPCHECK_ATOMIC(atomicDec, before == 0 || before > limit ? limit : before - 1, std::decay_t<T> limit)
WARPCHECK_ATOMIC(atomicAnd, before & value, std::decay_t<T> value)
WARPCHECK_ATOMIC(atomicOr, before | value, std::decay_t<T> value)
WARPCHECK_ATOMIC(atomicXor, before ^ value, std::decay_t<T> value)
WARPCHECK_ATOMIC(atomicCAS, before == expected ? value : before, std::decay_t<T> expected, std::decay_t<T> value)
// clang-format on
#undef WARPCHECK_ATOMIC
#undef WARPCHECK_SCOPED_ATOMIC

inline void __threadfence_block() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }
inline void __threadfence() { warpcheck::cpu_services->take_turn(); }
inline void __threadfence_system() { __threadfence(); }
