description: Half and bfloat16 arithmetic gives the same bits on the CPU and the GPU.
tags: [cpu-run, intrinsics]
requires: {cc: ">=8.0", toolkit: ">=12.2"}
archs: [sm_80+sm_90+compute_90]
params:
  format, narrow: [[half, __half], [bfloat16, __nv_bfloat16]]
  fn:
    [__hneg, __habs, hceil, hfloor, htrunc, hrint, __hisnan, __hisinf, __hadd, __hsub, __hmul, __hadd_rn, __hsub_rn,
     __hmul_rn, __hadd_sat, __hsub_sat, __hmul_sat, __hmin, __hmax, __hmin_nan, __hmax_nan, __heq, __hequ, __hne,
     __hneu, __hlt, __hltu, __hle, __hleu, __hgt, __hgtu, __hge, __hgeu, __hfma, __hfma_sat, __hfma_relu, __hneg2,
     __habs2, h2ceil, h2floor, h2trunc, h2rint, __hisnan2, __low2float, __high2float, __lowhigh2highlow, __hadd2,
     __hsub2, __hmul2, __hadd2_rn, __hsub2_rn, __hmul2_rn, __hadd2_sat, __hsub2_sat, __hmul2_sat, __hmin2, __hmax2,
     __hmin2_nan, __hmax2_nan, __heq2, __hbeq2, __heq2_mask, __hequ2, __hbequ2, __hequ2_mask, __hne2, __hbne2,
     __hne2_mask, __hneu2, __hbneu2, __hneu2_mask, __hlt2, __hblt2, __hlt2_mask, __hltu2, __hbltu2, __hltu2_mask,
     __hle2, __hble2, __hle2_mask, __hleu2, __hbleu2, __hleu2_mask, __hgt2, __hbgt2, __hgt2_mask, __hgtu2, __hbgtu2,
     __hgtu2_mask, __hge2, __hbge2, __hge2_mask, __hgeu2, __hbgeu2, __hgeu2_mask, __hfma2, __hfma2_sat, __hfma2_relu,
     operators, operators2, to_float, to_pair, low_half, high_half]
files: ["${format}.cu"]
buffers:
  corners: {type: $narrow, count: 6 * 4096, random: edges}
  patterns: {type: $narrow, count: 6 * 4096, random: bits}
  ordinary: {type: $narrow, count: 6 * 4096, random: [-100, 100]}
  out: {type: unsigned long long, count: [3, 4096]}
launch: {kernel: "check_${fn}", grid: [32, 3], block: 128, args: [corners, patterns, ordinary, out]}
