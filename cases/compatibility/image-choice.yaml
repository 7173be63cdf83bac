description: The driver loads the image of a fat binary that the compatibility rules predict.
tags: [compatibility]
archs: [compute_75, sm_75+compute_80, compute_75+compute_80+sm_90]
source: |
  __global__ void report(int* arch) {
  #ifdef __CUDA_ARCH__
    *arch = __CUDA_ARCH__;
  #endif
  }
buffers:
  arch: {type: int, count: 1}
launch: {kernel: report, args: [arch]}
expect:
  arch: {expr: cuda_arch}
