description: >-
  One-argument functions stay within their documented error: on any bit pattern, on the range where they do their work,
  and on corner values.
tags: [math]
params:
  fn, type, exact, ulp, low, high:
    - [expf, float, expl, 2, -104, 89]
    - [exp2f, float, exp2l, 2, -150, 128]
    - [exp10f, float, exp10l, 2, -46, 39]
    - [expm1f, float, expm1l, 1, -20, 20]
    - [logf, float, logl, 1, 0, 4]
    - [log2f, float, log2l, 1, 0, 4]
    - [log10f, float, log10l, 2, 0, 4]
    - [log1pf, float, log1pl, 1, -1, 3]
    - [rsqrtf, float, "exact::rsqrt", 2, 0, 4]
    - [cbrtf, float, cbrtl, 1, -8, 8]
    - [rcbrtf, float, "exact::rcbrt", 1, -8, 8]
    - [sinf, float, sinl, 2, -100, 100]
    - [cosf, float, cosl, 2, -100, 100]
    - [tanf, float, tanl, 4, -100, 100]
    - [sincosf_sin, float, sinl, 2, -100, 100]
    - [sincosf_cos, float, cosl, 2, -100, 100]
    - [sinpif, float, "exact::sinpi", 1, -4, 4]
    - [cospif, float, "exact::cospi", 1, -4, 4]
    - [sincospif_sin, float, "exact::sinpi", 1, -4, 4]
    - [sincospif_cos, float, "exact::cospi", 1, -4, 4]
    - [asinf, float, asinl, 2, -1, 1]
    - [acosf, float, acosl, 2, -1, 1]
    - [atanf, float, atanl, 2, -10, 10]
    - [sinhf, float, sinhl, 3, -10, 10]
    - [coshf, float, coshl, 2, -10, 10]
    - [tanhf, float, tanhl, 2, -10, 10]
    - [asinhf, float, asinhl, 3, -10, 10]
    - [acoshf, float, acoshl, 4, 1, 10]
    - [atanhf, float, atanhl, 3, -1, 1]
    - [erff, float, erfl, 2, -6, 6]
    - [erfcf, float, erfcl, 4, -4, 11]
    - [erfinvf, float, "exact::erfinv", 2, -1, 1]
    - [erfcinvf, float, "exact::erfcinv", 4, 0, 2]
    - [erfcxf, float, "exact::erfcx", 4, -10, 40]
    - [normcdff, float, "exact::normcdf", 5, -15, 6]
    - [normcdfinvf, float, "exact::normcdfinv", 5, 0, 1]
    - [tgammaf, float, tgammal, 5, -42, 36]
    - [cyl_bessel_i0f, float, "exact::bessel_i<0>", 6, -40, 40]
    - [cyl_bessel_i1f, float, "exact::bessel_i<1>", 6, -40, 40]
    - [exp, double, expl, 1, -746, 710]
    - [exp2, double, exp2l, 1, -1075, 1024]
    - [exp10, double, exp10l, 1, -324, 309]
    - [expm1, double, expm1l, 1, -20, 20]
    - [log, double, logl, 1, 0, 4]
    - [log2, double, log2l, 1, 0, 4]
    - [log10, double, log10l, 1, 0, 4]
    - [log1p, double, log1pl, 1, -1, 3]
    - [rsqrt, double, "exact::rsqrt", 1, 0, 4]
    - [cbrt, double, cbrtl, 1, -8, 8]
    - [rcbrt, double, "exact::rcbrt", 1, -8, 8]
    - [sin, double, sinl, 2, -100, 100]
    - [cos, double, cosl, 2, -100, 100]
    - [tan, double, tanl, 2, -100, 100]
    - [sincos_sin, double, sinl, 2, -100, 100]
    - [sincos_cos, double, cosl, 2, -100, 100]
    - [sinpi, double, "exact::sinpi", 2, -4, 4]
    - [cospi, double, "exact::cospi", 2, -4, 4]
    - [sincospi_sin, double, "exact::sinpi", 2, -4, 4]
    - [sincospi_cos, double, "exact::cospi", 2, -4, 4]
    - [asin, double, asinl, 2, -1, 1]
    - [acos, double, acosl, 2, -1, 1]
    - [atan, double, atanl, 2, -10, 10]
    - [sinh, double, sinhl, 2, -10, 10]
    - [cosh, double, coshl, 1, -10, 10]
    - [tanh, double, tanhl, 1, -10, 10]
    - [asinh, double, asinhl, 3, -10, 10]
    - [acosh, double, acoshl, 3, 1, 10]
    - [atanh, double, atanhl, 2, -1, 1]
    - [erf, double, erfl, 2, -6, 6]
    - [erfc, double, erfcl, 5, -6, 28]
    - [erfinv, double, "exact::erfinv", 5, -1, 1]
    - [erfcinv, double, "exact::erfcinv", 6, 0, 2]
    - [erfcx, double, "exact::erfcx", 4, -27, 40]
    - [normcdf, double, "exact::normcdf", 5, -39, 9]
    - [normcdfinv, double, "exact::normcdfinv", 8, 0, 1]
    - [tgamma, double, tgammal, 10, -185, 172]
    - [cyl_bessel_i0, double, "exact::bessel_i<0>", 6, -40, 40]
    - [cyl_bessel_i1, double, "exact::bessel_i<1>", 6, -40, 40]
files: [functions.cu]
reference: {files: [exact.hpp]}
buffers:
  any: {type: $type, count: 1048576, random: bits}
  usual: {type: $type, count: 262144, random: [$low, $high]}
  corner: {type: $type, count: 256, random: edges}
  of_any: {type: $type, count: 1048576}
  of_usual: {type: $type, count: 262144}
  of_corner: {type: $type, count: 256}
launch:
  - {kernel: apply_$fn, threads: 1048576, block: 256, args: [any, of_any]}
  - {kernel: apply_$fn, threads: 262144, block: 256, args: [usual, of_usual]}
  - {kernel: apply_$fn, block: 256, args: [corner, of_corner]}
expect:
  of_any: {expr: "$exact(any[i])", ulp: $ulp}
  of_usual: {expr: "$exact(usual[i])", ulp: $ulp}
  of_corner: {expr: "$exact(corner[i])", ulp: $ulp}
known:
  - toolkit: "12.0"
    params: {fn: tgammaf}
    why: It is up to 10 ULP out, as at 30.649515. From 12.1 on, the same inputs are within 4 ULP.
