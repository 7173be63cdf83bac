description: Each double math function is within CUDA's documented error of the CPU's value.
tags: [cpu-run, intrinsics]
params:
  fn, ulp:
    [[exp, 1], [exp2, 1], [exp10, 1], [expm1, 1], [log, 1], [log2, 1], [log1p, 1], [log10, 1], [rsqrt, 1], [cbrt, 1],
     [rcbrt, 1], [sin, 2], [cos, 2], [tan, 2], [sinpi, 2], [cospi, 2], [asin, 2], [acos, 2], [atan, 2], [sinh, 2],
     [cosh, 1], [tanh, 1], [asinh, 3], [acosh, 3], [atanh, 2], [erf, 2], [erfc, 5], [erfinv, 5], [erfcinv, 6],
     [erfcx, 4], [normcdf, 5], [normcdfinv, 8], [tgamma, 10], [cyl_bessel_i0, 6], [cyl_bessel_i1, 6], [pow, 2],
     [atan2, 2], [hypot, 2], [rhypot, 1], [norm3d, 2], [rnorm3d, 1], [norm4d, 2], [rnorm4d, 1], [norm, 4], [rnorm, 4],
     [sincos, 2], [sincospi, 2]]
  reach: [1, 100]
files: [math.cu]
buffers:
  corners: {type: double, count: 3 * 4096, random: edges}
  patterns: {type: double, count: 3 * 4096, random: bits}
  ordinary: {type: double, count: 3 * 4096, random: ["-$reach", $reach]}
  out: {type: double, count: [3, 4096]}
launch: {kernel: "check_${fn}", grid: [32, 3], block: 128, args: [corners, patterns, ordinary, out]}
expect:
  out: {ulp: $ulp}
