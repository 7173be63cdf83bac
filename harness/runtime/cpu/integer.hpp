// Integer and bit intrinsics.
#pragma once

#include "vectors.hpp"

// clang-format off
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline int __clz(int x) { return x == 0 ? 32 : __builtin_clz(x); }
inline int __clzll(long long x) { return x == 0 ? 64 : __builtin_clzll(x); }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }

inline int __mulhi(int a, int b) { return std::int64_t{a} * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return std::uint64_t{a} * b >> 32; }
inline long long __mul64hi(long long a, long long b) { return __int128_t{a} * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) { return __uint128_t{a} * b >> 64; }
inline int __mul24(int a, int b) { return std::int64_t{int(a * 256U) >> 8} * (int(b * 256U) >> 8); }
inline unsigned __umul24(unsigned a, unsigned b) { return (a & 0xffffff) * (b & 0xffffff); }

inline int __hadd(int a, int b) { return (std::int64_t{a} + b) >> 1; }
inline int __rhadd(int a, int b) { return (std::int64_t{a} + b + 1) >> 1; }
inline unsigned __uhadd(unsigned a, unsigned b) { return (std::uint64_t{a} + b) >> 1; }
inline unsigned __urhadd(unsigned a, unsigned b) { return (std::uint64_t{a} + b + 1) >> 1; }
inline unsigned __sad(int a, int b, unsigned sum) { return sum + (a > b ? 0U + a - b : 0U + b - a); }
inline unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + (a > b ? a - b : b - a); }

inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline float __int_as_float(int x) { return __builtin_bit_cast(float, x); }
inline float __uint_as_float(unsigned x) { return __builtin_bit_cast(float, x); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }
inline double __longlong_as_double(long long x) { return __builtin_bit_cast(double, x); }
inline int __double2hiint(double x) { return __double_as_longlong(x) >> 32; }
inline int __double2loint(double x) { return __double_as_longlong(x); }
// clang-format on

namespace warpcheck {

inline std::uint64_t joined_words(unsigned low, unsigned high) { return std::uint64_t{high} << 32 | low; }

// Adds to `sum` the products of the parts of `a` with the bytes of `b`.
template <class Part, class Byte>
unsigned packed_dot(unsigned a, unsigned b, unsigned sum) {
  for (unsigned k = 0; k < 4 / sizeof(Part); ++k) {
    sum += static_cast<Part>(a >> k * 8 * sizeof(Part)) * static_cast<Byte>(b >> k * 8);
  }
  return sum;
}

}  // namespace warpcheck

inline double __hiloint2double(int high, int low) { return __longlong_as_double(warpcheck::joined_words(low, high)); }

inline unsigned long long __brevll(unsigned long long x) {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  x = (x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f);
  return __builtin_bswap64(x);
}

inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }

inline unsigned __byte_perm(unsigned low, unsigned high, unsigned selector) {
  unsigned result = 0;
  for (int k = 0; k < 4; ++k) {
    result |= (warpcheck::joined_words(low, high) >> 8 * (selector >> 4 * k & 7) & 0xff) << 8 * k;
  }
  return result;
}

inline unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned by) {
  return warpcheck::joined_words(low, high) << (by < 32 ? by : 32) >> 32;
}

inline unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned by) {
  return warpcheck::joined_words(low, high) >> (by < 32 ? by : 32);
}

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) {
  return __funnelshift_lc(low, high, by % 32);
}

inline unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) {
  return __funnelshift_rc(low, high, by % 32);
}

#define WARPCHECK_DOT_PRODUCT(name, T, Part, Byte, Parts, Bytes, skipped_bits)                            \
  inline T name(T a, T b, T sum) { return warpcheck::packed_dot<Part, Byte>(a, b >> skipped_bits, sum); } \
  inline T name(Parts a, Bytes b, T sum) { return name(__builtin_bit_cast(T, a), __builtin_bit_cast(T, b), sum); }

WARPCHECK_DOT_PRODUCT(__dp4a, int, std::int8_t, std::int8_t, char4, char4, 0)
WARPCHECK_DOT_PRODUCT(__dp4a, unsigned, std::uint8_t, std::uint8_t, uchar4, uchar4, 0)
WARPCHECK_DOT_PRODUCT(__dp2a_lo, int, std::int16_t, std::int8_t, short2, char4, 0)
WARPCHECK_DOT_PRODUCT(__dp2a_lo, unsigned, std::uint16_t, std::uint8_t, ushort2, uchar4, 0)
WARPCHECK_DOT_PRODUCT(__dp2a_hi, int, std::int16_t, std::int8_t, short2, char4, 16)
WARPCHECK_DOT_PRODUCT(__dp2a_hi, unsigned, std::uint16_t, std::uint8_t, ushort2, uchar4, 16)
#undef WARPCHECK_DOT_PRODUCT

// These are overloads, not templates, so that a call with `using namespace std` is unambiguous.
#define WARPCHECK_MIN_MAX(least, greatest, Result, A, B)                  \
  inline Result least(A a, B b) { return Result(a) < Result(b) ? a : b; } \
  inline Result greatest(A a, B b) { return Result(a) > Result(b) ? a : b; }

#define WARPCHECK_MIXED_MIN_MAX(T)                                             \
  WARPCHECK_MIN_MAX(min, max, std::make_signed_t<T>, signed T, signed T)       \
  WARPCHECK_MIN_MAX(min, max, std::make_unsigned_t<T>, unsigned T, unsigned T) \
  WARPCHECK_MIN_MAX(min, max, std::make_unsigned_t<T>, signed T, unsigned T)   \
  WARPCHECK_MIN_MAX(min, max, std::make_unsigned_t<T>, unsigned T, signed T)

WARPCHECK_MIXED_MIN_MAX(int)
WARPCHECK_MIXED_MIN_MAX(long)
WARPCHECK_MIXED_MIN_MAX(long long)
WARPCHECK_MIN_MAX(umin, umax, unsigned, unsigned, unsigned)
WARPCHECK_MIN_MAX(llmin, llmax, std::make_signed_t<long long>, long long, long long)
WARPCHECK_MIN_MAX(ullmin, ullmax, std::make_unsigned_t<long long>, unsigned long long, unsigned long long)
#undef WARPCHECK_MIXED_MIN_MAX
#undef WARPCHECK_MIN_MAX
