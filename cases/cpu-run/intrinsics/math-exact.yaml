description: Math functions that CUDA rounds correctly give the same bits on the CPU and the GPU.
tags: [cpu-run, intrinsics]
params:
  fn:
    [sqrt, fabs, ceil, floor, trunc, round, nearbyint, rint, logb, ilogb, fmod, remainder, fmin, fmax, fdim,
     nextafter, fma, ldexp, scalbn, scalbln, lrint, llrint, lround, llround, copysign, modf, frexp, remquo]
  type, suffix: [[float, f], [double, ""]]
files: [math_exact.cu]
buffers:
  corners: {type: $type, count: 3 * 4096, random: edges}
  patterns: {type: $type, count: 3 * 4096, random: bits}
  ordinary: {type: $type, count: 3 * 4096, random: [-100, 100]}
  out: {type: unsigned long long, count: [3, 4096]}
launch: {kernel: "check_${fn}${suffix}", grid: [32, 3], block: 128, args: [corners, patterns, ordinary, out]}
