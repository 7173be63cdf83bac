description: Arithmetic and conversions in each rounding mode give the same bits on the CPU and the GPU.
tags: [cpu-run, intrinsics]
params:
  fn, type:
    [[__fadd, float], [__fsub, float], [__fmul, float], [__fdiv, float], [__frcp, float], [__fsqrt, float],
     [__float2int, float], [__float2uint, float], [__float2ll, float], [__float2ull, float], [__fmaf, float],
     [__fmaf_ieee, float], [__dadd, double], [__dsub, double], [__dmul, double], [__ddiv, double], [__drcp, double],
     [__dsqrt, double], [__double2int, double], [__double2uint, double], [__double2ll, double],
     [__double2ull, double], [__double2float, double], [__fma, double], [__int2float, int], [__uint2float, int],
     [__ll2float, long long], [__ull2float, long long], [__ll2double, long long], [__ull2double, long long]]
  mode: [rn, rz, ru, rd]
files: [rounding.cu]
buffers:
  corners: {type: $type, count: 3 * 4096, random: edges}
  patterns: {type: $type, count: 3 * 4096, random: bits}
  ordinary: {type: $type, count: 3 * 4096, random: [-100, 100]}
  out: {type: unsigned long long, count: [3, 4096]}
launch: {kernel: "check_${fn}_${mode}", grid: [32, 3], block: 128, args: [corners, patterns, ordinary, out]}
