// The math library. Each inexact function is computed in a wider type and rounded once, so the
// error that a comparison sees is the GPU's own, and CUDA's documented bounds apply to it.
#pragma once

#include "special.hpp"

// These take the place of the C library's functions within the case's library alone.
#define WARPCHECK_REPLACES extern "C" __attribute__((weak))

#define WARPCHECK_UNARY(name)                                              \
  WARPCHECK_REPLACES double name(double x) noexcept { return name##l(x); } \
  WARPCHECK_REPLACES float name##f(float x) noexcept { return name##l(x); }

#define WARPCHECK_BINARY(name)                                                          \
  WARPCHECK_REPLACES double name(double x, double y) noexcept { return name##l(x, y); } \
  WARPCHECK_REPLACES float name##f(float x, float y) noexcept { return name##l(x, y); }

// For these functions the C library's double version is within one ULP, and far faster than its long double version.
#define WARPCHECK_THROUGH_DOUBLE(name) \
  WARPCHECK_REPLACES float name##f(float x) noexcept { return name(double{x}); }

WARPCHECK_THROUGH_DOUBLE(exp)
WARPCHECK_THROUGH_DOUBLE(exp2)
WARPCHECK_THROUGH_DOUBLE(expm1)
WARPCHECK_THROUGH_DOUBLE(log)
WARPCHECK_THROUGH_DOUBLE(log2)
WARPCHECK_THROUGH_DOUBLE(log1p)
WARPCHECK_THROUGH_DOUBLE(sin)
WARPCHECK_THROUGH_DOUBLE(tan)
WARPCHECK_THROUGH_DOUBLE(asin)
WARPCHECK_THROUGH_DOUBLE(acos)
WARPCHECK_THROUGH_DOUBLE(atan)
WARPCHECK_THROUGH_DOUBLE(erf)
WARPCHECK_UNARY(exp10)
WARPCHECK_UNARY(log10)
WARPCHECK_UNARY(cbrt)
WARPCHECK_UNARY(sinh)
WARPCHECK_UNARY(cosh)
WARPCHECK_UNARY(tanh)
WARPCHECK_UNARY(asinh)
WARPCHECK_UNARY(acosh)
WARPCHECK_UNARY(atanh)
WARPCHECK_UNARY(erfc)
WARPCHECK_UNARY(tgamma)
WARPCHECK_UNARY(lgamma)
WARPCHECK_UNARY(j0)
WARPCHECK_UNARY(j1)
WARPCHECK_UNARY(y0)
WARPCHECK_UNARY(y1)
WARPCHECK_BINARY(atan2)
WARPCHECK_BINARY(hypot)

// Widening to double makes a signalling NaN quiet. That matches the GPU, which treats all NaNs alike.
WARPCHECK_REPLACES float powf(float x, float y) noexcept { return pow(double{x}, double{y}); }

WARPCHECK_REPLACES void sincosf(float x, float* sine, float* cosine) noexcept {
  *sine = sin(double{x});
  *cosine = cos(double{x});
}

// cosf is computed by sincosf, because the compiler may call sincosf wherever it sees both a sine and a cosine.
WARPCHECK_REPLACES float cosf(float x) noexcept {
  float sine;
  float cosine;
  sincosf(x, &sine, &cosine);
  return cosine;
}

// Unlike the C library's fmin and fmax, these treat -0 as less than +0 and ignore a signalling NaN.
#define WARPCHECK_EXTREMES(suffix, Real)                          \
  WARPCHECK_REPLACES Real fmin##suffix(Real a, Real b) noexcept { \
    return a < b || b != b || (a == b && signbit(a)) ? a : b;     \
  }                                                               \
  WARPCHECK_REPLACES Real fmax##suffix(Real a, Real b) noexcept { \
    return a > b || b != b || (a == b && signbit(b)) ? a : b;     \
  }

WARPCHECK_EXTREMES(f, float)
WARPCHECK_EXTREMES(, double)

// clang-format off
inline float min(float a, float b) { return fminf(a, b); }
inline float max(float a, float b) { return fmaxf(a, b); }
inline double min(double a, double b) { return fmin(a, b); }
inline double max(double a, double b) { return fmax(a, b); }
inline double min(float a, double b) { return fmin(a, b); }
inline double max(float a, double b) { return fmax(a, b); }
inline double min(double a, float b) { return fmin(a, b); }
inline double max(double a, float b) { return fmax(a, b); }
inline float exp10(float x) { return exp10f(x); }
inline float j0(float x) { return j0f(x); }
inline float j1(float x) { return j1f(x); }
inline float y0(float x) { return y0f(x); }
inline float y1(float x) { return y1f(x); }
inline void sincos(float x, float* sine, float* cosine) { sincosf(x, sine, cosine); }
// clang-format on

// These functions are CUDA extensions. They have C linkage because newer C libraries declare some of them too.
#define WARPCHECK_EXTENSION(name, result)                                       \
  extern "C" inline double name(double value) noexcept {                        \
    const long double x = value;                                                \
    return result;                                                              \
  }                                                                             \
  extern "C" inline float name##f(float x) noexcept { return name(double{x}); } \
  inline float name(float x) { return name##f(x); }

WARPCHECK_EXTENSION(rsqrt, 1 / sqrtl(x))
WARPCHECK_EXTENSION(rcbrt, 1 / cbrtl(x))
WARPCHECK_EXTENSION(sinpi, warpcheck::sine_of_half_turns(x))
WARPCHECK_EXTENSION(cospi, warpcheck::cosine_of_half_turns(x))
WARPCHECK_EXTENSION(erfinv, warpcheck::inverse_erf(x))
WARPCHECK_EXTENSION(erfcinv, warpcheck::inverse_erfc(x))
WARPCHECK_EXTENSION(erfcx, warpcheck::scaled_erfc(x))
WARPCHECK_EXTENSION(normcdf, erfcl(-M_SQRT1_2l* x) / 2)
WARPCHECK_EXTENSION(normcdfinv, 0 - M_SQRT2l * warpcheck::inverse_erfc(2 * x))
WARPCHECK_EXTENSION(cyl_bessel_i0, warpcheck::modified_bessel(0, x))
WARPCHECK_EXTENSION(cyl_bessel_i1, warpcheck::modified_bessel(1, x))

#define WARPCHECK_SEVERAL_OPERANDS(f, T)                                                      \
  inline void sincospi##f(T x, T* sine, T* cosine) { *sine = sinpi(x), *cosine = cospi(x); }  \
  inline T norm##f(int count, const T* x) { return warpcheck::vector_length(count, x); }      \
  inline T rnorm##f(int count, const T* x) { return 1 / warpcheck::vector_length(count, x); } \
  inline T rhypot##f(T a, T b) { return 1 / hypotl(a, b); }                                   \
  inline T norm3d##f(T a, T b, T c) { return hypotl(hypotl(a, b), c); }                       \
  inline T rnorm3d##f(T a, T b, T c) { return 1 / hypotl(hypotl(a, b), c); }                  \
  inline T norm4d##f(T a, T b, T c, T d) { return hypotl(hypotl(a, b), hypotl(c, d)); }       \
  inline T rnorm4d##f(T a, T b, T c, T d) { return 1 / hypotl(hypotl(a, b), hypotl(c, d)); }

WARPCHECK_SEVERAL_OPERANDS(f, float)
WARPCHECK_SEVERAL_OPERANDS(, double)

inline void sincospi(float x, float* sine, float* cosine) { sincospif(x, sine, cosine); }
inline float fdividef(float a, float b) { return a / b; }
inline float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }

// The fast intrinsics return the accurate value that the GPU only approximates. They have C linkage because the C
// library's header declares most of these names, without defining them.
#define WARPCHECK_FAST(name) \
  extern "C" inline float __##name(float x) noexcept { return name(x); }

WARPCHECK_FAST(expf)
WARPCHECK_FAST(exp10f)
WARPCHECK_FAST(logf)
WARPCHECK_FAST(log2f)
WARPCHECK_FAST(log10f)
WARPCHECK_FAST(sinf)
WARPCHECK_FAST(cosf)
WARPCHECK_FAST(tanf)

extern "C" inline float __powf(float x, float y) noexcept { return exp2(y * log2(double{x})); }

extern "C" inline void __sincosf(float x, float* sine, float* cosine) noexcept { sincosf(x, sine, cosine); }

inline float __fdividef(float a, float b) { return fabsf(b) > 0x1p126F ? a * copysignf(0, b) : a / b; }
