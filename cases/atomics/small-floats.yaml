description: Half and bfloat16 atomics on neighbouring elements, which share a word, lose no update.
tags: [atomics]
requires: {cc: ">=8.0"}
params:
  type: [__half, __nv_bfloat16]
source: |
  #include <cuda_bf16.h>
  #include <cuda_fp16.h>
  template <class T> __global__ void count(T* bins) {
  #if __CUDA_ARCH__ >= 800
    atomicAdd(&bins[threadIdx.x % 8], T(1.0f));
  #endif
  }
buffers:
  bins: {type: $type, values: [0, 1, 2, 3, 4, 5, 6, 7]}
launch: {kernel: "count<$type>", grid: 4, block: 256, args: [bins]}
expect:
  bins: {expr: "128 + i"}
