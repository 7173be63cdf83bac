description: Exact functions of one type give the same bits on the CPU and the GPU.
tags: [cpu-run, intrinsics]
params:
  fn, type:
    [[__saturatef, float], [__frsqrt_rn, float], [fdividef, float], [classes, float], [overloads, float],
     [__int2double_rn, int], [__uint2double_rn, int]]
files: [math_exact.cu]
buffers:
  corners: {type: $type, count: 3 * 4096, random: edges}
  patterns: {type: $type, count: 3 * 4096, random: bits}
  ordinary: {type: $type, count: 3 * 4096, random: [-100, 100]}
  out: {type: unsigned long long, count: [3, 4096]}
launch: {kernel: "check_${fn}", grid: [32, 3], block: 128, args: [corners, patterns, ordinary, out]}
