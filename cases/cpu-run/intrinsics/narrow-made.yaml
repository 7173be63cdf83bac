description: Half and bfloat16 values and pairs are made alike on the CPU and the GPU.
tags: [cpu-run, intrinsics]
requires: {cc: ">=8.0", toolkit: ">=12.2"}
archs: [sm_80+sm_90+compute_90]
params:
  format: [half, bfloat16]
  how, type: [[as_bits, short], [from_float, float], [from_float2, float], [from_double, double]]
files: ["${format}.cu"]
buffers:
  corners: {type: $type, count: 3 * 4096, random: edges}
  patterns: {type: $type, count: 3 * 4096, random: bits}
  ordinary: {type: $type, count: 3 * 4096, random: [-100, 100]}
  out: {type: unsigned long long, count: [3, 4096]}
launch: {kernel: "check_${how}", grid: [32, 3], block: 128, args: [corners, patterns, ordinary, out]}
