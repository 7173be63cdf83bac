// Double arithmetic that IEEE 754 defines bit for bit, for the kernels and the reference alike.
#pragma once

#include <cmath>

#ifdef __CUDACC__
#define INLINE __device__ __forceinline__
#else
#define INLINE inline
#endif

#define OPERATION(name, ...)                                                             \
  struct name {                                                                          \
    static INLINE double of(double a, [[maybe_unused]] double b) { return __VA_ARGS__; } \
  }

namespace op {
OPERATION(add, a + b);
OPERATION(subtract, a - b);
OPERATION(multiply, (a * b));
OPERATION(divide, a / b);
OPERATION(fma, std::fma(a, b, a));
OPERATION(sqrt, std::sqrt(a));
OPERATION(to_float, static_cast<float>(a));
OPERATION(to_integer, std::fabs(a) < 0x1p62 ? static_cast<long long>(a) : 0);
}  // namespace op
