// Operations that have one right answer. The GPU runs CUDA's version of each, and the reference the C library's.
#pragma once

#include <cmath>

#ifdef __CUDACC__
#define INLINE __device__ __forceinline__
#else
#define INLINE inline
#endif

// `n` and `part` are room for a second result.
#define OPERATION(name, ...)                                              \
  struct name {                                                           \
    template <class T>                                                    \
    static INLINE T of(T x, [[maybe_unused]] T y, [[maybe_unused]] T z) { \
      [[maybe_unused]] int n = 0;                                         \
      [[maybe_unused]] T part = 0;                                        \
      return __VA_ARGS__;                                                 \
    }                                                                     \
  }

namespace ieee {

// A power of two within +-2500, taken from y's own.
template <class T>
INLINE int exponent(T y) {
  return std::isfinite(y) && y != 0 ? 2 * std::ilogb(y) + (y < 0) : 0;
}

// Conversion to an integer is undefined where the number does not fit.
template <class T>
INLINE T fitting(T x) {
  return std::fabs(x) < T(0x1p62) ? x : 0;
}

OPERATION(add, x + y);
OPERATION(sub, x - y);
OPERATION(mul, x* y);
OPERATION(div, x / y);
OPERATION(rcp, 1 / x);
OPERATION(sqrt, std::sqrt(x));
OPERATION(fma, std::fma(x, y, z));
OPERATION(fabs, std::fabs(x));
OPERATION(fdim, std::fdim(x, y));
OPERATION(fmod, std::fmod(x, y));
OPERATION(remainder, std::remainder(x, y));
OPERATION(remquo, std::remquo(x, y, &n));
OPERATION(remquo_quotient, std::isnan(std::remquo(x, y, &n)) ? 0 : n % 8);
OPERATION(ceil, std::ceil(x));
OPERATION(floor, std::floor(x));
OPERATION(trunc, std::trunc(x));
OPERATION(round, std::round(x));
OPERATION(nearbyint, std::nearbyint(x));
OPERATION(rint, std::rint(x));
OPERATION(lrint, std::lrint(fitting(x)));
OPERATION(llrint, std::llrint(fitting(x)));
OPERATION(lround, std::lround(fitting(x)));
OPERATION(llround, std::llround(fitting(x)));
OPERATION(frexp, std::frexp(x, &n));
OPERATION(frexp_exponent, std::isfinite(std::frexp(x, &n)) ? n : 0);
OPERATION(modf, std::modf(x, &part));
OPERATION(modf_whole, std::isnan(std::modf(x, &part)) ? 0 : part);
OPERATION(ldexp, std::ldexp(x, exponent(y)));
OPERATION(scalbn, std::scalbn(x, exponent(y)));
OPERATION(scalbln, std::scalbln(x, long{exponent(y)}));
OPERATION(ilogb, std::isfinite(x) && x != 0 ? std::ilogb(x) : 0);
OPERATION(logb, std::logb(x));
OPERATION(nextafter, std::nextafter(x, y));
OPERATION(copysign, std::copysign(x, y));
OPERATION(same, x);

}  // namespace ieee
