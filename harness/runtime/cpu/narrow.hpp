// Helpers shared by __half and __nv_bfloat16. The intrinsics of those types are in narrow_type.hpp.
#pragma once

#include "../small_float.hpp"

namespace warpcheck {

template <class Small, int Mode>
unsigned short rounded_to_narrow(long double x) {
  const Small nearest = x;
  const long double error = static_cast<float>(nearest) - x;
  const bool outward = Mode == (x < 0 ? FE_DOWNWARD : FE_UPWARD);
  if (Mode == FE_TONEAREST || !(error < 0 || error > 0) || outward == ((error < 0) == (x < 0))) {
    return nearest.bits;
  }
  return outward ? nearest.bits + 1 : nearest.bits - 1;
}

// Computes a * b + c for 16-bit operands. The product is exact in a double, but the sum may not be. An inexact sum is
// rounded to odd, so that rounding it again to 16 bits gives the same result as a single rounding.
inline double narrow_fma(double a, double b, double c) {
  const double product = a * b;
  const double sum = product + c;
  const double from_c = sum - product;
  const double lost = (product - (sum - from_c)) + (c - from_c);
  const bool inexact = lost < 0 || lost > 0;
  return inexact && __double_as_longlong(sum) % 2 == 0 ? nextafter(sum, lost * HUGE_VAL) : sum;
}

inline double narrow_saturated(double x) { return x > 0 ? (x < 1 ? x : 1) : 0; }
inline double narrow_rectified(double x) { return x <= 0 ? 0 : x; }

}  // namespace warpcheck
