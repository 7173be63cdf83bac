description: Integer and bit intrinsics give the same bits on the CPU and the GPU.
tags: [cpu-run, intrinsics]
params:
  fn, type:
    [[__popc, int], [__clz, int], [__ffs, int], [__brev, int], [__int_as_float, int], [__uint_as_float, int],
     [__mulhi, int], [__umulhi, int], [__mul24, int], [__umul24, int], [__hadd, int], [__rhadd, int], [__uhadd, int],
     [__urhadd, int], [__hiloint2double, int], [umin, int], [umax, int], [__sad, int], [__usad, int],
     [__byte_perm, int], [__funnelshift_l, int], [__funnelshift_lc, int], [__funnelshift_r, int],
     [__funnelshift_rc, int], [__dp4a, int], [__dp2a_lo, int], [__dp2a_hi, int], [__float_as_int, int],
     [__float_as_uint, int], [__popcll, int64_t], [__clzll, int64_t], [__ffsll, int64_t], [__brevll, int64_t],
     [__longlong_as_double, int64_t], [__mul64hi, int64_t], [__umul64hi, int64_t], [llmin, int64_t], [llmax, int64_t],
     [ullmin, int64_t], [ullmax, int64_t], [min, int64_t], [max, int64_t], [__double_as_longlong, int64_t],
     [__double2hiint, int64_t], [__double2loint, int64_t]]
files: [integer.cu]
buffers:
  corners: {type: $type, count: 3 * 4096, random: edges}
  patterns: {type: $type, count: 3 * 4096, random: bits}
  ordinary: {type: $type, count: 3 * 4096, random: [-100, 100]}
  out: {type: unsigned long long, count: [3, 4096]}
launch: {kernel: "check_${fn}", grid: [32, 3], block: 128, args: [corners, patterns, ordinary, out]}
