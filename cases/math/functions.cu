// A kernel apply_NAME for each function, so that the cases of this folder share one build.

// Element i of the output is `value`, where x[0], x[1], ... are its `arity` consecutive inputs.
#define KERNEL(name, T, arity, ...)                           \
  __global__ void apply_##name(const T* in, T* out) {         \
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x; \
    const T* x = in + arity * i;                              \
    out[i] = __VA_ARGS__;                                     \
  }

#define BOTH_TYPES(name, arity, ...)                  \
  KERNEL(name##f, float, arity, name##f(__VA_ARGS__)) \
  KERNEL(name, double, arity, name(__VA_ARGS__))

#define ONE(name) BOTH_TYPES(name, 1, x[0])
#define TWO(name) BOTH_TYPES(name, 2, x[0], x[1])
#define THREE(name) BOTH_TYPES(name, 3, x[0], x[1], x[2])
#define FOUR(name) BOTH_TYPES(name, 4, x[0], x[1], x[2], x[3])

#define PAIRED(name, T)          \
  KERNEL(name##_sin, T, 1, [=] { \
    T s, c;                      \
    name(x[0], &s, &c);          \
    return s;                    \
  }())                           \
  KERNEL(name##_cos, T, 1, [=] { \
    T s, c;                      \
    name(x[0], &s, &c);          \
    return c;                    \
  }())

#define FAST(name) KERNEL(fast_##name, float, 1, __##name(x[0]))

// clang-format off
ONE(exp) ONE(exp2) ONE(exp10) ONE(expm1) ONE(log) ONE(log2) ONE(log10) ONE(log1p) ONE(rsqrt) ONE(cbrt) ONE(rcbrt)
ONE(sin) ONE(cos) ONE(tan) ONE(sinpi) ONE(cospi) ONE(asin) ONE(acos) ONE(atan) ONE(sinh) ONE(cosh) ONE(tanh)
ONE(asinh) ONE(acosh) ONE(atanh) ONE(erf) ONE(erfc) ONE(erfinv) ONE(erfcinv) ONE(erfcx) ONE(normcdf) ONE(normcdfinv)
ONE(tgamma) ONE(cyl_bessel_i0) ONE(cyl_bessel_i1) ONE(lgamma) ONE(j0) ONE(j1) ONE(y0) ONE(y1)
TWO(pow) TWO(atan2) TWO(hypot) TWO(rhypot) TWO(fmin) TWO(fmax)
THREE(norm3d) THREE(rnorm3d) FOUR(norm4d) FOUR(rnorm4d)
PAIRED(sincosf, float) PAIRED(sincos, double) PAIRED(sincospif, float) PAIRED(sincospi, double)
BOTH_TYPES(jn, 1, 128, x[0]) BOTH_TYPES(yn, 1, 8, x[0])

FAST(expf) FAST(exp10f) FAST(logf) FAST(log2f) FAST(log10f) FAST(sinf) FAST(cosf)
KERNEL(fast_sincosf_sin, float, 1, [=] { float s, c; __sincosf(x[0], &s, &c); return s; }())
KERNEL(fast_sincosf_cos, float, 1, [=] { float s, c; __sincosf(x[0], &s, &c); return c; }())
KERNEL(fast_fdividef, float, 2, __fdividef(x[0], x[1]))
KERNEL(frsqrt_rn, float, 1, __frsqrt_rn(x[0]))
