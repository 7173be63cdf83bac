description: Half and bfloat16 atomics on neighbouring elements, which share a word, lose no update.
tags: [atomics]
archs: [sm_80+sm_90+compute_90]
params:
  type: [__half, __nv_bfloat16]
source: |
  #include <cuda_bf16.h>
  #include <cuda_fp16.h>
  template <class T> __global__ void count(T* bins) {
    atomicAdd(&bins[threadIdx.x % 8], T(1.0f));
  }
buffers:
  bins: {type: $type, values: [0, 1, 2, 3, 4, 5, 6, 7]}
launch: {kernel: "count<$type>", grid: 4, block: 256, args: [bins]}
expect:
  bins: {expr: "128 + i"}
