description: Packed-SIMD intrinsics give the same bits on the CPU and the GPU.
tags: [cpu-run, intrinsics]
params:
  fn:
    [__vabs, __vabsss, __vneg, __vnegss, __vadd, __vaddss, __vaddus, __vsub, __vsubss, __vsubus, __vhaddu, __vseteq,
     __vsetne, __vcmpeq, __vcmpne, __vavgs, __vavgu, __vabsdiffs, __vabsdiffu, __vsads, __vsadu, __vmins, __vminu,
     __vmaxs, __vmaxu, __vsetlts, __vsetltu, __vsetles, __vsetleu, __vsetgts, __vsetgtu, __vsetges, __vsetgeu,
     __vcmplts, __vcmpltu, __vcmples, __vcmpleu, __vcmpgts, __vcmpgtu, __vcmpges, __vcmpgeu]
  parts, type: [[2, int16_t], [4, int8_t]]
files: [packed.cu]
buffers:
  corners: {type: $type, count: 12 * 4096, random: edges}
  patterns: {type: $type, count: 12 * 4096, random: bits}
  ordinary: {type: $type, count: 12 * 4096, random: [-100, 100]}
  out: {type: unsigned long long, count: [3, 4096]}
launch: {kernel: "check_${fn}${parts}", grid: [32, 3], block: 128, args: [corners, patterns, ordinary, out]}
