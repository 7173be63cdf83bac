description: Functions whose error near their zeros is absolute are within it of the CPU's value.
tags: [cpu-run, intrinsics]
params:
  fn, ulp: [[lgamma, 6], [j0, 9], [j1, 9], [y0, 9], [y1, 9], [jn, 9], [yn, 10]]
  type, suffix, abs: [[float, f, 2.2e-6], [double, "", 5e-12]]
files: [math.cu]
buffers:
  corners: {type: $type, count: 3 * 4096, random: edges}
  patterns: {type: $type, count: 3 * 4096, random: bits}
  ordinary: {type: $type, count: 3 * 4096, random: [-100, 100]}
  out: {type: $type, count: [3, 4096]}
launch: {kernel: "check_${fn}${suffix}", grid: [32, 3], block: 128, args: [corners, patterns, ordinary, out]}
expect:
  out: {ulp: $ulp, abs: $abs}
