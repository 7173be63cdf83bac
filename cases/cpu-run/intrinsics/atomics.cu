#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "check.cuh"

// clang-format off
__device__ inline Bits bits_of(__half value) { return bits_of(float(value)); }
__device__ inline Bits bits_of(__nv_bfloat16 value) { return bits_of(float(value)); }
__device__ inline Bits bits_of(__half2 value) { return bits_of(value.x) << 32 | bits_of(value.y); }

// What an atomic returns and leaves, in a cell of the thread's own: in global memory, then in shared.
template <class T, class Update>
__device__ Bits on_cells(void* global, T initial, Update update) {
  __shared__ Bits shared[128];
  const auto on = [&](T* cell) {
    *cell = initial;
    const T before = update(cell);
    return both(before, *cell);
  };
  const Bits first = on(static_cast<T*>(global));
  return both(first, on(reinterpret_cast<T*>(shared + threadIdx.x)));
}

using ll = long long;
using ull = unsigned long long;
#define ONE_SCOPE(label, name, T, ...) EXACT(label, T, on_cells(out, a, [=](T* cell) { return name(cell, __VA_ARGS__); }))
#define ATOMIC(op, T, ...) \
  ONE_SCOPE(op##_##T##_device, atomic##op, T, __VA_ARGS__) \
  ONE_SCOPE(op##_##T##_block, atomic##op##_block, T, __VA_ARGS__) \
  ONE_SCOPE(op##_##T##_system, atomic##op##_system, T, __VA_ARGS__)
#define INTEGERS(op, ...) ATOMIC(op, int, __VA_ARGS__) ATOMIC(op, unsigned, __VA_ARGS__) ATOMIC(op, ull, __VA_ARGS__)
INTEGERS(Add, b) INTEGERS(Exch, b) INTEGERS(Min, b) INTEGERS(Max, b) INTEGERS(And, b)
INTEGERS(Or, b) INTEGERS(Xor, b) INTEGERS(CAS, b, c)
ATOMIC(Sub, int, b) ATOMIC(Sub, unsigned, b) ATOMIC(Inc, unsigned, b) ATOMIC(Dec, unsigned, b)
ATOMIC(Min, ll, b) ATOMIC(Max, ll, b) ATOMIC(Add, float, b) ATOMIC(Add, double, b) ATOMIC(Exch, float, b)
ONE_SCOPE(half, atomicAdd, half, b) ONE_SCOPE(half2, atomicAdd, half2, b) ONE_SCOPE(nv_bfloat16, atomicAdd, nv_bfloat16, b)
