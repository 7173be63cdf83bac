description: A 128-bit compare-and-swap that finds the value it expects stores the new one. The control has 64 bits.
tags: [toolkit-bugs]
# Earlier headers do not compile for 128 bits.
requires: {cc: ">=9.0", toolkit: ">=13.2"}
params:
  bits, T, threads: [[128, __uint128_t, 32], [64, uint64_t, 64]]
source: |
  #include <cuda/atomic>
  #include <cstdint>

  __global__ void exchange(uint64_t* slots, const uint64_t* wanted, int* swapped) {
    const int i = threadIdx.x;
    $T& slot = reinterpret_cast<$T*>(slots)[i];
    $T seen = slot;
    const $T next = reinterpret_cast<const $T*>(wanted)[i];
    swapped[i] = cuda::atomic_ref<$T, cuda::thread_scope_device>(slot).compare_exchange_strong(seen, next);
  }
buffers:
  slots: {type: uint64_t, count: 64, random: bits}
  wanted: {type: uint64_t, count: 64, random: bits}
  swapped: {type: int, count: $threads}
launch: {kernel: exchange, block: $threads, args: [slots, wanted, swapped]}
expect:
  slots: {expr: "wanted[i]"}
  swapped: {fill: 1}
known:
  - toolkit: "13.2"
    params: {bits: 128}
    why: The inline PTX in libcu++ takes the wrong operands, so it compares with and stores other values.
