// References for CUDA's float functions, in double. Each is called 2^32 times, so it takes a short way wherever the C
// library or exact.hpp is slow for many floats. All are right to 12 digits, where a float has 7.
#pragma once

#include <array>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdint>

#include "../cases/math/exact.hpp"

namespace quick {

inline double float_with(std::uint32_t bits) { return std::bit_cast<float>(bits); }

// The angle x as `quarters` of a turn, and a rest of at most an eighth of one.
struct Angle {
  unsigned quarters;
  double rest;
};

// A large float is a whole number times a power of two, and the turns of each power are known to 112 bits.
inline Angle reduced(double x) {
  using Turns = unsigned __int128;
  static const auto turns_of_power = [] {
    std::array<Turns, 256> turns{};
    for (int exponent = 127; exponent < 255; ++exponent) {
      const _Float128 power = ldexpf128(1, exponent - 150);
      const _Float128 part = atan2f128(sinf128(power), cosf128(power)) / (8 * atanf128(1));
      turns[exponent] = static_cast<Turns>(static_cast<__int128>(ldexpf128(part, 128)));
    }
    return turns;
  }();
  if (!(std::abs(x) >= 1 && std::isfinite(x))) return {0, x};
  const auto bits = std::bit_cast<std::uint32_t>(static_cast<float>(x));
  Turns turns = turns_of_power[bits >> 23 & 255] * ((bits & 0x7fffff) | 0x800000);
  if (x < 0) turns = -turns;
  const unsigned quarters = (turns + (Turns{1} << 125)) >> 126;
  const auto rest = static_cast<__int128>(turns << 2);
  const double size = static_cast<double>(static_cast<std::int64_t>(rest >> 64)) +
                      static_cast<double>(static_cast<std::int64_t>(static_cast<std::uint64_t>(rest) >> 1)) * 0x1p-63;
  return {quarters, size * 0x1p-64 * M_PI_2};
}

inline double sine_of(Angle angle) {
  const double size = angle.quarters % 2 == 0 ? std::sin(angle.rest) : std::cos(angle.rest);
  return angle.quarters % 4 < 2 ? size : -size;
}
inline double cosine_of(Angle angle) { return sine_of({angle.quarters + 1, angle.rest}); }

inline double sin(double x) { return sine_of(reduced(x)); }
inline double cos(double x) { return cosine_of(reduced(x)); }
inline double tan(double x) {
  const Angle angle = reduced(x);
  return angle.quarters % 2 == 0 ? std::tan(angle.rest) : -1 / std::tan(angle.rest);
}

inline Angle half_turns(double x) {
  if (!(std::abs(x) < 0x1p24)) return {0, x - x};
  const auto quarters = static_cast<int>(2 * x + std::copysign(0.5, x));
  return {static_cast<unsigned>(quarters), M_PI * (x - quarters / 2.0)};
}
inline double sinpi(double x) { return sine_of(half_turns(x)); }
inline double cospi(double x) { return cosine_of(half_turns(x)); }

inline double rsqrt(double x) { return 1 / std::sqrt(x); }
inline double rcbrt(double x) { return 1 / std::cbrt(x); }

inline double erfcx(double x) {
  if (x < -10) return HUGE_VAL;
  if (x > 1e4) return (1 - 0.5 / (x * x)) * (M_2_SQRTPI / 2) / x;
  return x > 26 ? static_cast<double>(exact::erfcx(x)) : std::exp(x * x) * std::erfc(x);
}
inline double normcdf(double x) { return std::erfc(-x * M_SQRT1_2) / 2; }

// Newton's method runs once for 1,024 neighbouring floats, and Taylor's series gives the rest.
inline double erfcinv(double y) {
  if (!(y >= 0 && y <= 2)) return NAN;
  if (y < FLT_MIN || y > 1.9 || std::abs(y - 1) < 0.01) return static_cast<double>(exact::erfcinv(y));
  thread_local double near = 0, root = 0, slope = 0;
  if (const double start = std::bit_cast<double>(std::bit_cast<std::uint64_t>(y) >> 39 << 39); start != near) {
    root = static_cast<double>(exact::erfcinv(near = start));
    slope = -std::exp(root * root) / M_2_SQRTPI;
  }
  const double step = (y - near) * slope;
  return root + step * (1 + step * (root + step * (1 + 4 * root * root) / 3));
}
inline double erfinv(double y) {
  const double t = y / M_2_SQRTPI;
  if (std::abs(y) < 0.02) return t * (1 + t * t * (1.0 / 3 + t * t * (7.0 / 30 + t * t * 127 / 630)));
  return std::copysign(erfcinv(1 - std::abs(y)), y);
}
inline double normcdfinv(double p) { return -M_SQRT2 * erfcinv(2 * p); }

inline double tgamma(double x) {
  constexpr double euler = 0.5772156649015329;
  if (std::abs(x) < 0x1p-21) return 1 / x - euler;
  return x > 36 ? HUGE_VAL : x <= -0x1p23 ? NAN : std::tgamma(x);
}
inline double lgamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

template <int order>
double bessel_i(double x) {
  if (std::abs(x) < 0x1p-11) return order == 0 ? 1 + x * x / 4 : x / 2 * (1 + x * x / 8);
  return std::abs(x) > 100 ? (order == 0 ? x * x : x) * HUGE_VAL : static_cast<double>(exact::bessel_i<order>(x));
}

// Far out, J and Y are a cosine that lags by so many quarters and an eighth. There the bound is absolute, and this is
// off by less than 10^-9.
template <unsigned lag>
double oscillating(double (*near)(double), double x) {
  if (!(x > 0x1p20 && std::isfinite(x))) return near(x);
  const Angle angle = reduced(x);
  return cosine_of({angle.quarters - lag, angle.rest - M_PI_4}) * std::sqrt(M_2_PI / x);
}
inline double j0(double x) { return oscillating<0>(::j0, std::abs(x)); }
inline double j1(double x) { return oscillating<1>(::j1, std::abs(x)) * std::copysign(1, x); }
inline double y0(double x) { return x < 0 ? NAN : oscillating<1>(::y0, x); }
inline double y1(double x) { return x < 0 ? NAN : oscillating<2>(::y1, x); }

}  // namespace quick
