#include "check.cuh"

// An error of one step in the largest finite result gives infinity, which no tolerance accepts.
template <class T>
__device__ T clear_of_overflow(T x) {
  return isinf(2 * x) ? x / 4 : x;
}

// clang-format off
#define BOTH_TYPES(name, ...) KERNEL(name##f, float, float, name##f(__VA_ARGS__)) KERNEL(name, double, double, name(__VA_ARGS__))
BOTH_TYPES(exp, a) BOTH_TYPES(exp2, a) BOTH_TYPES(exp10, a) BOTH_TYPES(expm1, a) BOTH_TYPES(log, a)
BOTH_TYPES(log2, a) BOTH_TYPES(log1p, a) BOTH_TYPES(log10, a) BOTH_TYPES(rsqrt, a) BOTH_TYPES(cbrt, a)
BOTH_TYPES(rcbrt, a) BOTH_TYPES(sin, a) BOTH_TYPES(cos, a) BOTH_TYPES(tan, a) BOTH_TYPES(sinpi, a)
BOTH_TYPES(cospi, a) BOTH_TYPES(asin, a) BOTH_TYPES(acos, a) BOTH_TYPES(atan, a) BOTH_TYPES(sinh, a)
BOTH_TYPES(cosh, a) BOTH_TYPES(tanh, a) BOTH_TYPES(asinh, a) BOTH_TYPES(acosh, a) BOTH_TYPES(atanh, a)
BOTH_TYPES(erf, a) BOTH_TYPES(erfc, a) BOTH_TYPES(erfinv, a) BOTH_TYPES(erfcinv, a) BOTH_TYPES(erfcx, a)
BOTH_TYPES(normcdf, a) BOTH_TYPES(normcdfinv, a) BOTH_TYPES(tgamma, a) BOTH_TYPES(cyl_bessel_i0, a)
BOTH_TYPES(cyl_bessel_i1, a) BOTH_TYPES(lgamma, a) BOTH_TYPES(j0, a) BOTH_TYPES(j1, a) BOTH_TYPES(y0, a)
BOTH_TYPES(y1, a)
BOTH_TYPES(pow, a, b) BOTH_TYPES(atan2, a, b) BOTH_TYPES(hypot, clear_of_overflow(a), clear_of_overflow(b)) BOTH_TYPES(rhypot, a, b)
BOTH_TYPES(norm3d, a, b, c) BOTH_TYPES(rnorm3d, a, b, c) BOTH_TYPES(norm4d, a, b, c, a) BOTH_TYPES(rnorm4d, a, b, c, a)
BOTH_TYPES(norm, 3, in + 3 * i) BOTH_TYPES(rnorm, 3, in + 3 * i)

// The GPU gives NaN for jn of a negative or tiny number, and +inf for yn(3, -0.0).
BOTH_TYPES(jn, 3, a >= 1 ? a : 1) BOTH_TYPES(yn, 3, a == 0 ? 0 : a)

#define SINE_OR_COSINE(name, T, x) KERNEL(name, T, T, [=] { T s, k; name(x, &s, &k); return i % 2 ? s : k; }())
SINE_OR_COSINE(sincosf, float, a) SINE_OR_COSINE(sincos, double, a)
SINE_OR_COSINE(sincospif, float, a) SINE_OR_COSINE(sincospi, double, a)

// CUDA bounds the error of some fast intrinsics within a range only.
#define FAST(name, ...) KERNEL(name, float, float, name(__VA_ARGS__))
FAST(__expf, a) FAST(__exp10f, a) FAST(__logf, a) FAST(__log2f, a) FAST(__log10f, a) FAST(__fdividef, clear_of_overflow(a), b)
FAST(__sinf, fmodf(a, 3)) FAST(__cosf, fmodf(a, 3)) FAST(__tanf, fmodf(a, 1)) FAST(__powf, a, fmodf(b, 8))
SINE_OR_COSINE(__sincosf, float, fmodf(a, 3))
