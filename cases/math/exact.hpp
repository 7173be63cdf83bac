// References for CUDA's math functions, in long double: 11 bits more than a double has.
// Those that the C library has, such as sinl, come from there.
#pragma once

#include <cfenv>
#include <cmath>

namespace exact {

using Real = long double;

inline Real rsqrt(Real x) { return 1 / sqrtl(x); }
inline Real rcbrt(Real x) { return 1 / cbrtl(x); }

// remainderl is exact, so the argument is reduced without error.
inline Real sinpi(Real x) {
  const Real r = remainderl(x, 2);
  return sinl(M_PIl * (fabsl(r) > 0.5L ? copysignl(1, r) - r : r));
}
inline Real cospi(Real x) { return sinpi(0.5L - fabsl(remainderl(x, 2))); }

// exp(x * x). The exponential would magnify the rounding of the square, so x is split in two.
inline Real exp_of_square(Real x) {
  const Real head = static_cast<float>(x);
  return fabsl(x) > 100 ? HUGE_VALL : expl(head * head) * expl((x - head) * (x + head));
}

inline Real erfcx(Real x) {
  if (!(x > 30)) return exp_of_square(x) * erfcl(x);
  Real series = 1;
  for (int k = 10; k > 0; --k) series = 1 - series * (k - 0.5L) / x / x;
  return series / (x * sqrtl(M_PIl));
}

// In the tail, erfc would magnify the rounding of x / sqrt(2); erfcx does not.
inline Real normcdf(Real x) {
  const Real z = -x * M_SQRT1_2l;
  return x < -1 ? erfcx(z) / sqrtl(exp_of_square(x)) / 2 : erfcl(z) / 2;
}

// Newton's method: step(x) is f(x) / f'(x).
template <class Step>
Real root(Real x, Step step) {
  for (int k = 0; k < 30 && std::isfinite(x); ++k) {
    const Real change = step(x);
    x -= change;
    if (fabsl(change) <= fabsl(x) * 0x1p-40L) break;
  }
  return x;
}

inline Real erfcinv(Real y);

inline Real erfinv(Real y) {
  if (fabsl(y) > 0.5L) return copysignl(erfcinv(1 - fabsl(y)), y);
  return root(y / M_2_SQRTPIl, [=](Real x) { return (erfl(x) - y) * expl(x * x) / M_2_SQRTPIl; });
}

inline Real erfcinv(Real y) {
  if (!(y < 0.5L)) return erfinv(1 - y);
  return root(sqrtl(-logl(y)), [=](Real x) {
    const Real tail = erfcl(x);
    return logl(y / tail) * tail * expl(x * x) / M_2_SQRTPIl;
  });
}

inline Real normcdfinv(Real p) { return -M_SQRT2l * erfcinv(2 * p); }

// I0 and I1: the power series up to 30, and the asymptotic one beyond.
template <int order>
Real bessel_i(Real x) {
  const Real size = fabsl(x);
  if (!(size < 1000)) return (order ? x : size) * HUGE_VALL;
  Real sum = 0;
  Real term = size > 30 ? expl(size) / sqrtl(2 * M_PIl * size) : order ? size / 2 : 1;
  for (int k = 1; sum + term != sum; ++k) {
    sum += term;
    term *= size > 30 ? ((2 * k - 1) * (2 * k - 1) - 4 * order) / (8 * k * size) : size * size / (4 * k * (k + order));
  }
  return order ? copysignl(sum, x) : sum;
}

// Euclidean length. No sum of squared doubles overflows a long double.
template <class... Ts>
Real norm(Ts... x) {
  return (std::isinf(x) || ...) ? HUGE_VALL : sqrtl(((Real(x) * x) + ...));
}

// The error of `got` in units of its last place, for bounds that depend on the input.
inline Real ulps(float got, Real right) {
  const float rounded = right;
  return fabsl(got - Real(rounded)) / (nextafterf(fabsf(rounded), INFINITY) - fabsf(rounded));
}

// operation(x[0], x[1], x[2]) in a rounding mode of <cfenv>. Volatiles keep the arithmetic between the switches.
template <class Out, class T, class Operation>
Out rounded(int mode, Operation operation, const T* x) {
  const volatile T operands[] = {x[0], x[1], x[2]};
  std::fesetround(mode);
  const volatile Out result = operation(operands[0], operands[1], operands[2]);
  std::fesetround(FE_TONEAREST);
  return result;
}

}  // namespace exact
