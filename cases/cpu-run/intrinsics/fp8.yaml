description: Conversions to and from 8-bit floats give the same bits on the CPU and the GPU.
tags: [cpu-run, intrinsics]
params:
  format: [e4m3, e5m2]
  from, type: [[float, float], [double, double], [half, __half]]
files: [fp8.cu]
buffers:
  corners: {type: $type, count: 3 * 4096, random: edges}
  patterns: {type: $type, count: 3 * 4096, random: bits}
  ordinary: {type: $type, count: 3 * 4096, random: [-100, 100]}
  out: {type: unsigned long long, count: [3, 4096]}
launch: {kernel: "check_from_${from}_${format}", grid: [32, 3], block: 128, args: [corners, patterns, ordinary, out]}
