description: DPX intrinsics give the same bits on the CPU and the GPU.
tags: [cpu-run, intrinsics]
params:
  fn, type:
    [[__vimin_s32_relu, int], [__vimin_s16x2_relu, short], [__vimax_s32_relu, int], [__vimax_s16x2_relu, short],
     [__vimin3_s32, int], [__vimin3_u32, int], [__vimin3_s16x2, short], [__vimin3_u16x2, short],
     [__vimin3_s32_relu, int], [__vimin3_s16x2_relu, short], [__vimax3_s32, int], [__vimax3_u32, int],
     [__vimax3_s16x2, short], [__vimax3_u16x2, short], [__vimax3_s32_relu, int], [__vimax3_s16x2_relu, short],
     [__viaddmin_s32, int], [__viaddmin_u32, int], [__viaddmin_s16x2, short], [__viaddmin_u16x2, short],
     [__viaddmin_s32_relu, int], [__viaddmin_s16x2_relu, short], [__viaddmax_s32, int], [__viaddmax_u32, int],
     [__viaddmax_s16x2, short], [__viaddmax_u16x2, short], [__viaddmax_s32_relu, int], [__viaddmax_s16x2_relu, short],
     [__vibmin_s32, int], [__vibmin_u32, int], [__vibmin_s16x2, short], [__vibmin_u16x2, short], [__vibmax_s32, int],
     [__vibmax_u32, int], [__vibmax_s16x2, short], [__vibmax_u16x2, short]]
files: [packed.cu]
buffers:
  corners: {type: $type, count: 6 * 4096, random: edges}
  patterns: {type: $type, count: 6 * 4096, random: bits}
  ordinary: {type: $type, count: 6 * 4096, random: [-100, 100]}
  out: {type: unsigned long long, count: [3, 4096]}
launch: {kernel: "check_${fn}", grid: [32, 3], block: 128, args: [corners, patterns, ordinary, out]}
