// Kernels that apply one expression of a, b and c to corner values, to any bit patterns and to ordinary numbers,
// one kind a row of the grid.
#pragma once

#include <string.h>

using Bits = unsigned long long;

template <class T>
__device__ Bits bits_of(T value) {
  Bits bits = 0;
  memcpy(&bits, &value, sizeof value);
  return bits;
}

// A NaN's sign and payload are not defined.
__device__ inline Bits bits_of(double value) { return value != value ? ~0ULL : __double_as_longlong(value); }
__device__ inline Bits bits_of(float value) { return value != value ? ~0U : __float_as_uint(value); }

template <class First, class Second>
__device__ Bits both(First first, Second second) {
  return bits_of(first) * 0x100000001b3 + bits_of(second);
}

#define KERNEL(name, In, Out, ...)                                                                     \
  __global__ void check_##name(const void* corners, const void* patterns, const void* ordinary, Out* out) { \
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;                                          \
    const In* in = static_cast<const In*>(blockIdx.y == 0 ? corners : blockIdx.y == 1 ? patterns : ordinary); \
    [[maybe_unused]] In a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];                           \
    out += blockIdx.y * gridDim.x * blockDim.x + i;                                                    \
    *out = __VA_ARGS__;                                                                                \
  }

// The result's bits, so that even the sign of a zero counts.
#define EXACT(name, In, ...) KERNEL(name, In, Bits, bits_of(__VA_ARGS__))
#define EXACT1(name, In) EXACT(name, In, name(a))
#define EXACT2(name, In) EXACT(name, In, name(a, b))
#define EXACT3(name, In) EXACT(name, In, name(a, b, c))

#define EACH_MODE(check, name, In) check(name##_rn, In) check(name##_rz, In) check(name##_ru, In) check(name##_rd, In)
