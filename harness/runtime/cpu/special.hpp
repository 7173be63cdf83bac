// Functions that CUDA has and the C library lacks, in long double. They aim to be right, not quick.
#pragma once

namespace warpcheck {

inline long double sine_of_half_turns(long double x) {
  const long double whole = rintl(x);
  if (x - whole == 0) {
    return copysignl(0, x);
  }
  return sinl(M_PIl * (x - whole)) * (fmodl(whole, 2) == 0 ? 1 : -1);
}

inline long double cosine_of_half_turns(long double x) { return sinl(M_PIl * (0.5L - fabsl(remainderl(x, 2)))); }

inline long double scaled_erfc(long double x) {
  if (!(x > 25)) {
    const long double square = x * x;
    const long double lost = x < -100 ? 0 : fmal(x, x, -square);
    return expl(square) * (1 + lost) * erfcl(x);
  }
  // Large x uses the asymptotic series. Its terms become negligible long before they start to grow again.
  long double sum = 1;
  long double term = 1;
  for (int k = 1; k < 12; ++k) {
    term *= (1 - 2 * k) / (2 * x * x);
    sum += term;
  }
  return sum * M_2_SQRTPIl / (2 * x);
}

// Inverts erf by Newton's method. It requires |y| <= 0.5.
inline long double inverse_erf_near_zero(long double y) {
  long double x = y / M_2_SQRTPIl;
  for (int step = 0; step < 6 && y != 0; ++step) {
    x -= (erfl(x) - y) * expl(x * x) / M_2_SQRTPIl;
  }
  return x;
}

inline long double inverse_erfc(long double y) {
  if (y > 1.5L) {
    return -inverse_erfc(2 - y);
  }
  if (y >= 0.5L) {
    return inverse_erf_near_zero(1 - y);
  }
  // Newton's method converges here because log erfc is concave and the first guess lies beyond the root.
  long double x = sqrtl(-logl(y));
  for (int step = 0; step < 7 && y > 0; ++step) {
    x += logl(erfcl(x) / y) * scaled_erfc(x) / M_2_SQRTPIl;
  }
  return x;
}

inline long double inverse_erf(long double y) {
  return fabsl(y) <= 0.5L ? inverse_erf_near_zero(y) : copysignl(inverse_erfc(1 - fabsl(y)), y);
}

// Sums the power series for order 0 or 1. All its terms have the same sign, so there is no cancellation.
inline long double modified_bessel(int order, long double x) {
  long double term = order == 0 ? 1 : x / 2;
  if (!(fabsl(x) < 800)) {
    return term * fabsl(x) * HUGE_VALL;
  }
  long double sum = term;
  for (int k = 1; sum + term != sum; ++k) {
    term *= x * x / (4 * k * (k + order));
    sum += term;
  }
  return sum;
}

template <class Real>
long double vector_length(int count, const Real* coordinates) {
  long double length = 0;
  for (int k = 0; k < count; ++k) {
    length = hypotl(length, coordinates[k]);
  }
  return length;
}

}  // namespace warpcheck
