description: Atomic sums of 16-bit floats give the same bits on the CPU and the GPU.
tags: [cpu-run, intrinsics]
requires: {cc: ">=8.0"}
archs: [sm_80+sm_90+compute_90]
params:
  on, type: [[half, __half], [half2, __half], [nv_bfloat16, __nv_bfloat16]]
files: [atomics.cu]
buffers:
  corners: {type: $type, count: 6 * 4096, random: edges}
  patterns: {type: $type, count: 6 * 4096, random: bits}
  ordinary: {type: $type, count: 6 * 4096, random: [-100, 100]}
  out: {type: unsigned long long, count: [3, 4096]}
launch: {kernel: "check_${on}", grid: [32, 3], block: 128, args: [corners, patterns, ordinary, out]}
