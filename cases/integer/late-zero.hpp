// Idioms whose operand x turns out to be 0 only after the optimiser has merged the loads of `a`. By then it may have
// recognised the idiom, and has to fold it in its new form.
#pragma once

#include "formula.hpp"

#define LATE_ZERO(Name, ...)                                \
  struct Name {                                             \
    template <class T>                                      \
    static INLINE T of(const T& a, const T& b, const T&) {  \
      const T y = b;                                        \
      const T zero = a > a ? a - a : 0;                     \
      const T x = zero;                                     \
      return __VA_ARGS__;                                   \
    }                                                       \
  }

LATE_ZERO(SaturatingSum, T(x + y) < x ? T(-1) : T(x + y));
LATE_ZERO(SaturatingDifference, y > x ? y - x : 0);
LATE_ZERO(Carry, T(x + y) < x);
LATE_ZERO(Distance, x < y ? y - x : x - y);
LATE_ZERO(Rotation, Wrapping<T>(y) << x | y >> ((0 - x) & (width<T> - 1)));
LATE_ZERO(Quotient, x != 0 ? y / x : y);
