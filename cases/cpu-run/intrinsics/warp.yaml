description: Shuffles, votes, barriers, loads and vector types act alike on the CPU and the GPU.
tags: [cpu-run, intrinsics]
requires: {cc: ">=8.0"}
archs: [sm_80+sm_90+compute_90]
params:
  fn:
    [__shfl_sync, __shfl_up_sync, __shfl_down_sync, __shfl_xor_sync, wrapped_source, __ballot_sync, __any_sync,
     __all_sync, __uni_sync, __syncthreads_count, __syncthreads_and, __syncthreads_or, __match_any_sync,
     __match_all_sync, __activemask, split_masks, __syncwarp, __syncthreads, fences, __ldg, __ldca, __ldcg, __ldcs,
     __ldlu, __ldcv, __stcg, __stcs, __stwb, __stwt, __reduce_add_sync, __reduce_min_sync, __reduce_max_sync,
     __reduce_and_sync, __reduce_or_sync, __reduce_xor_sync, char, uchar, short, ushort, int, uint, long, ulong,
     longlong, ulonglong, float, double]
files: [warp.cu]
buffers:
  corners: {type: long long, count: 3 * 4096, random: edges}
  patterns: {type: long long, count: 3 * 4096, random: bits}
  ordinary: {type: long long, count: 3 * 4096, random: [-100, 100]}
  out: {type: unsigned long long, count: [3, 4096]}
launch: {kernel: "check_${fn}", grid: [32, 3], block: 128, args: [corners, patterns, ordinary, out]}
