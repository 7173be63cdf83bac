// References for J0, J1, Y0 and Y1. Near their zeros the C library's long doubles lose more digits
// than a bound in ULP allows, so from 0.5 to 8 they are summed in quadruple precision.
#pragma once

#include <cmath>

namespace exact {

#ifdef __SIZEOF_FLOAT128__
using Quad = __float128;
#else
using Quad = long double;
#endif

// log(x / 2) plus Euler's constant: a first guess, corrected by a series for its exponential.
inline Quad shifted_log(Quad x) {
  const Quad guess = logl(static_cast<long double>(x / 2));
  Quad exponential = 1;
  for (int k = 32; k > 0; --k) exponential = 1 + exponential * guess / k;
  return guess + (x / 2 / exponential - 1) + Quad(0.5772156649015329) + Quad(-4.942915152430645e-18);
}

// The ascending series. J is the sum of the terms; Y weighs them with harmonic numbers.
inline long double ascending(int order, bool second_kind, Quad x) {
  Quad term = order ? x / 2 : 1, j = 0, weighted = 0, weight = order;
  for (int k = 1; k < 30; ++k) {
    j += term;
    weighted += weight * term;
    term *= -x * x / (4 * k * (k + order));
    if (second_kind) weight += Quad(2 * k + order) / (k * (k + order));
  }
  return second_kind ? (2 * shifted_log(x) * j - weighted - 2 * order / x) / M_PIl : j;
}

inline bool has_zeros(long double x) { return x > 0.5L && x < 8; }

inline long double j0(long double x) { return has_zeros(fabsl(x)) ? ascending(0, false, x) : j0l(x); }
inline long double j1(long double x) { return has_zeros(fabsl(x)) ? ascending(1, false, x) : j1l(x); }
inline long double y0(long double x) { return has_zeros(x) ? ascending(0, true, x) : y0l(x); }
inline long double y1(long double x) { return has_zeros(x) ? ascending(1, true, x) : y1l(x); }

}  // namespace exact
