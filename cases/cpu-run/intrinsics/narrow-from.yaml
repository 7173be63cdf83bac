description: Conversions to half and bfloat16 give the same bits on the CPU and the GPU.
tags: [cpu-run, intrinsics]
requires: {cc: ">=8.0", toolkit: ">=12.2"}
archs: [sm_80+sm_90+compute_90]
params:
  format: [half, bfloat16]
  from, type:
    [[float, float], [short, short], [ushort, short], [int, int], [uint, int], [ll, long long], [ull, long long]]
  mode: [rn, rz, ru, rd]
files: ["${format}.cu"]
buffers:
  corners: {type: $type, count: 3 * 4096, random: edges}
  patterns: {type: $type, count: 3 * 4096, random: bits}
  ordinary: {type: $type, count: 3 * 4096, random: [-100, 100]}
  out: {type: unsigned long long, count: [3, 4096]}
launch: {kernel: "check_from_${from}_${mode}", grid: [32, 3], block: 128, args: [corners, patterns, ordinary, out]}
