description: Half and bfloat16 math is within one step of the CPU's value.
tags: [cpu-run, intrinsics]
requires: {cc: ">=8.0", toolkit: ">=12.2"}
archs: [sm_80+sm_90+compute_90]
params:
  format, narrow: [[half, __half], [bfloat16, __nv_bfloat16]]
  fn, parts:
    [[__hdiv, 1], [__h2div, 2], [hrcp, 1], [h2rcp, 2], [hsqrt, 1], [h2sqrt, 2], [hrsqrt, 1], [h2rsqrt, 2], [hexp, 1],
     [h2exp, 2], [hexp2, 1], [h2exp2, 2], [hexp10, 1], [h2exp10, 2], [hlog, 1], [h2log, 2], [hlog2, 1], [h2log2, 2],
     [hlog10, 1], [h2log10, 2], [hsin, 1], [h2sin, 2], [hcos, 1], [h2cos, 2]]
files: ["${format}.cu"]
buffers:
  corners: {type: $narrow, count: 6 * 4096, random: edges}
  patterns: {type: $narrow, count: 6 * 4096, random: bits}
  ordinary: {type: $narrow, count: 6 * 4096, random: [-100, 100]}
  out: {type: $narrow, count: [3, 4096, $parts]}
launch: {kernel: "check_${fn}", grid: [32, 3], block: 128, args: [corners, patterns, ordinary, out]}
expect:
  out: {ulp: 1}
