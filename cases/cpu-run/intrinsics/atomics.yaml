description: Each atomic returns and leaves the same bits on the CPU and the GPU.
tags: [cpu-run, intrinsics]
requires: {cc: ">=8.0"}
archs: [sm_80+sm_90+compute_90]
params:
  on, type:
    [[Add_int, int], [Add_unsigned, int], [Add_ull, int64_t], [Exch_int, int], [Exch_unsigned, int],
     [Exch_ull, int64_t], [Min_int, int], [Min_unsigned, int], [Min_ull, int64_t], [Max_int, int],
     [Max_unsigned, int], [Max_ull, int64_t], [And_int, int], [And_unsigned, int], [And_ull, int64_t], [Or_int, int],
     [Or_unsigned, int], [Or_ull, int64_t], [Xor_int, int], [Xor_unsigned, int], [Xor_ull, int64_t], [CAS_int, int],
     [CAS_unsigned, int], [CAS_ull, int64_t], [Sub_int, int], [Sub_unsigned, int], [Inc_unsigned, int],
     [Dec_unsigned, int], [Min_ll, int64_t], [Max_ll, int64_t], [Add_float, float], [Add_double, double],
     [Exch_float, float]]
  scope: [device, block, system]
files: [atomics.cu]
buffers:
  corners: {type: $type, count: 3 * 4096, random: edges}
  patterns: {type: $type, count: 3 * 4096, random: bits}
  ordinary: {type: $type, count: 3 * 4096, random: [-100, 100]}
  out: {type: unsigned long long, count: [3, 4096]}
launch: {kernel: "check_${on}_${scope}", grid: [32, 3], block: 128, args: [corners, patterns, ordinary, out]}
