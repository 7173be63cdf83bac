description: Each float math function is within CUDA's documented error of the CPU's value.
tags: [cpu-run, intrinsics]
params:
  fn, ulp:
    [[expf, 2], [exp2f, 2], [exp10f, 2], [expm1f, 1], [logf, 1], [log2f, 1], [log1pf, 1], [log10f, 2], [rsqrtf, 2],
     [cbrtf, 1], [rcbrtf, 1], [sinf, 2], [cosf, 2], [tanf, 4], [sinpif, 1], [cospif, 1], [asinf, 2], [acosf, 2],
     [atanf, 2], [sinhf, 3], [coshf, 2], [tanhf, 2], [asinhf, 3], [acoshf, 4], [atanhf, 3], [erff, 2], [erfcf, 4],
     [erfinvf, 2], [erfcinvf, 4], [erfcxf, 4], [normcdff, 5], [normcdfinvf, 5], [tgammaf, 5], [cyl_bessel_i0f, 6],
     [cyl_bessel_i1f, 6], [powf, 4], [atan2f, 3], [hypotf, 3], [rhypotf, 2], [norm3df, 3], [rnorm3df, 2],
     [norm4df, 3], [rnorm4df, 2], [normf, 4], [rnormf, 4], [sincosf, 2], [sincospif, 1]]
  reach: [1, 100]
files: [math.cu]
buffers:
  corners: {type: float, count: 3 * 4096, random: edges}
  patterns: {type: float, count: 3 * 4096, random: bits}
  ordinary: {type: float, count: 3 * 4096, random: ["-$reach", $reach]}
  out: {type: float, count: [3, 4096]}
launch: {kernel: "check_${fn}", grid: [32, 3], block: 128, args: [corners, patterns, ordinary, out]}
expect:
  out: {ulp: $ulp}
known:
  - toolkit: "12.0"
    params: {fn: tgammaf, reach: 100}
    why: It is up to 10 ULP out (see math/unary). From 12.1 on, it keeps the bound.
