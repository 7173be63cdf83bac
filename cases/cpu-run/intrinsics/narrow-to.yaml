description: Conversions from half and bfloat16 give the same bits on the CPU and the GPU.
tags: [cpu-run, intrinsics]
requires: {cc: ">=8.0", toolkit: ">=12.2"}
archs: [sm_80+sm_90+compute_90]
params:
  format, narrow: [[half, __half], [bfloat16, __nv_bfloat16]]
  to: [short, ushort, int, uint, ll, ull]
  mode: [rn, rz, ru, rd]
files: ["${format}.cu"]
buffers:
  corners: {type: $narrow, count: 3 * 4096, random: edges}
  patterns: {type: $narrow, count: 3 * 4096, random: bits}
  ordinary: {type: $narrow, count: 3 * 4096, random: [-100, 100]}
  out: {type: unsigned long long, count: [3, 4096]}
launch: {kernel: "check_to_${to}_${mode}", grid: [32, 3], block: 128, args: [corners, patterns, ordinary, out]}
