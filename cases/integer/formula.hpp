// Integer formulas spelt as types, such as Max<Neg<A>, K<7>>, so that hundreds share one build.
// nvcc compiles them into kernels, and the host compiler into the reference.
//
// None has undefined behaviour: sums, products and left shifts wrap in an unsigned type, and shift
// counts are masked. Narrowing and right shifts of negative numbers are as C++20 defines them.
#pragma once

#include <cstdint>
#include <type_traits>

#ifdef __CUDACC__
#define INLINE __device__ __forceinline__
#else
#define INLINE inline
#endif

template <class T>
constexpr int width = 8 * sizeof(T);

// At least as wide as int, so that promotion does not make it signed again.
template <class T>
using Wrapping = std::conditional_t<sizeof(T) == 8, uint64_t, uint32_t>;

template <class T>
INLINE T high_product(T x, T y) {
  using Signed = std::conditional_t<sizeof(T) == 8, __int128, int64_t>;
  using Unsigned = std::conditional_t<sizeof(T) == 8, unsigned __int128, uint64_t>;
  return std::conditional_t<std::is_signed_v<T>, Signed, Unsigned>(x) * y >> width<T>;
}

#ifdef __CUDACC__
INLINE int32_t high_product(int32_t x, int32_t y) { return __mulhi(x, y); }
INLINE uint32_t high_product(uint32_t x, uint32_t y) { return __umulhi(x, y); }
INLINE int64_t high_product(int64_t x, int64_t y) { return __mul64hi(x, y); }
INLINE uint64_t high_product(uint64_t x, uint64_t y) { return __umul64hi(x, y); }
#endif

// A formula is a type whose of(a, b, c) gives its value. In these macros, x, y and z are its operands' values.
#define FORMULA(Name, ...)                                                                 \
  struct Name {                                                                            \
    template <class T>                                                                     \
    static INLINE T of([[maybe_unused]] T a, [[maybe_unused]] T b, [[maybe_unused]] T c) { \
      __VA_ARGS__;                                                                         \
    }                                                                                      \
  }
#define UNARY(Name, ...) \
  template <class X>     \
  FORMULA(Name, const T x = X::of(a, b, c); return __VA_ARGS__)
#define BINARY(Name, ...)     \
  template <class X, class Y> \
  FORMULA(Name, const T x = X::of(a, b, c), y = Y::of(a, b, c); return __VA_ARGS__)
#define TERNARY(Name, ...)             \
  template <class X, class Y, class Z> \
  FORMULA(Name, const T x = X::of(a, b, c), y = Y::of(a, b, c), z = Z::of(a, b, c); return __VA_ARGS__)

FORMULA(A, return a);
FORMULA(B, return b);
FORMULA(C, return c);

template <int constant>
FORMULA(K, return T(constant));

// X worked out in another type, and converted back.
template <class Other, class X>
FORMULA(In, return T(X::of(Other(a), Other(b), Other(c))));

UNARY(Neg, 0 - Wrapping<T>(x));
UNARY(Abs, x > 0 || std::is_unsigned_v<T> ? x : T(0 - Wrapping<T>(x)));
UNARY(Narrow, std::conditional_t<(sizeof(T) > 2), std::conditional_t<sizeof(T) == 8, int32_t, int16_t>, int8_t>(x));
BINARY(Min, x < y ? x : y);
BINARY(Max, x < y ? y : x);
BINARY(Add, Wrapping<T>(x) + Wrapping<T>(y));
BINARY(Sub, Wrapping<T>(x) - Wrapping<T>(y));
BINARY(Mul, Wrapping<T>(x) * Wrapping<T>(y));
BINARY(MulHi, high_product(x, y));
BINARY(Shl, Wrapping<T>(x) << (y & (width<T> - 1)));
BINARY(Shr, x >> (y & (width<T> - 1)));
BINARY(Less, x < y);
// Selects by the top bit of x.
BINARY(Select, std::make_unsigned_t<T>(x) >> (width<T> - 1) ? y : b);

#ifdef __CUDACC__
template <class T, class Formula, class Out>
__global__ void apply(const T* a, const T* b, const T* c, Out* out) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  out[i] = Out(Formula::of(a[i], b[i], c[i]));
}
#endif

// Operand 0, 1 or 2 of element i. The first 4096 elements hold every triple of 16 corner values;
// later ones hold arbitrary bits.
template <class T>
T operand(int which, uint64_t i) {
  const uint64_t top = uint64_t{1} << (width<T> - 1);
  const uint64_t half = uint64_t{1} << width<T> / 2;
  const uint64_t corners[16] = {0,    1,        2,        -1ULL,        -2ULL, top,       top - 1,        top + 1,
                                half, half - 1, half / 2, half / 2 - 1, -half, -half / 2, top + half / 2, width<T> - 1};
  if (i < 4096) return T(corners[i >> 4 * which & 15]);
  uint64_t bits = 3 * i + which;
  for (int round = 0; round < 3; ++round) bits = (bits ^ bits >> 29) * 0x9e3779b97f4a7c15;
  return T(bits >> (64 - width<T>));
}
