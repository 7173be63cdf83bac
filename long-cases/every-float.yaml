description: A function stays within its documented error on every float. The index of an element is its input's bits.
params:
  fn, exact, ulp:
    - [expf, exp, 2]
    - [exp2f, exp2, 2]
    - [exp10f, exp10, 2]
    - [expm1f, expm1, 1]
    - [logf, log, 1]
    - [log2f, log2, 1]
    - [log10f, log10, 2]
    - [log1pf, log1p, 1]
    - [rsqrtf, "quick::rsqrt", 2]
    - [cbrtf, cbrt, 1]
    - [rcbrtf, "quick::rcbrt", 1]
    - [sinf, "quick::sin", 2]
    - [cosf, "quick::cos", 2]
    - [tanf, "quick::tan", 4]
    - [sincosf_sin, "quick::sin", 2]
    - [sincosf_cos, "quick::cos", 2]
    - [sinpif, "quick::sinpi", 1]
    - [cospif, "quick::cospi", 1]
    - [sincospif_sin, "quick::sinpi", 1]
    - [sincospif_cos, "quick::cospi", 1]
    - [asinf, asin, 2]
    - [acosf, acos, 2]
    - [atanf, atan, 2]
    - [sinhf, sinh, 3]
    - [coshf, cosh, 2]
    - [tanhf, tanh, 2]
    - [asinhf, asinh, 3]
    - [acoshf, acosh, 4]
    - [atanhf, atanh, 3]
    - [erff, erf, 2]
    - [erfcf, erfc, 4]
    - [erfinvf, "quick::erfinv", 2]
    - [erfcinvf, "quick::erfcinv", 4]
    - [erfcxf, "quick::erfcx", 4]
    - [normcdff, "quick::normcdf", 5]
    - [normcdfinvf, "quick::normcdfinv", 5]
    - [tgammaf, "quick::tgamma", 5]
    - [cyl_bessel_i0f, "quick::bessel_i<0>", 6]
    - [cyl_bessel_i1f, "quick::bessel_i<1>", 6]
source: |
  #include "every-float.cuh"
  EVERY_FLOAT($fn)
reference: {files: [quick.hpp]}
buffers:
  y: {type: float, count: 1 << 32}
launch: {kernel: apply, threads: 1 << 32, block: 256, args: [y, 0, 0xffffffff]}
expect:
  y: {expr: "$exact(quick::float_with(i))", ulp: $ulp}
