description: Blocks and tiles of cooperative groups act alike on the CPU and the GPU.
tags: [cpu-run, intrinsics]
requires: {cc: ">=8.0"}
archs: [sm_80+sm_90+compute_90]
params:
  fn:
    [ranks, shfl, shfl_up, shfl_down, shfl_xor, any, all, ballot, match_any, match_all, plus, less, greater, bit_and,
     bit_or, bit_xor, float_sum, inclusive_scan, exclusive_scan, block, sized_at_run_time]
files: [groups.cu]
buffers:
  corners: {type: int, count: 3 * 4096, random: edges}
  patterns: {type: int, count: 3 * 4096, random: bits}
  ordinary: {type: int, count: 3 * 4096, random: [-100, 100]}
  out: {type: unsigned long long, count: [3, 4096]}
launch: {kernel: "check_${fn}", grid: [32, 3], block: 128, args: [corners, patterns, ordinary, out]}
