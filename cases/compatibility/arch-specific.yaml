description: An `a` target has instructions that the plain one lacks, as machine code and as PTX.
tags: [compatibility]
archs: [sm_90a, compute_90a]
source: |
  __global__ void fence(int* out) {
  #ifdef __CUDA_ARCH__
    asm volatile("wgmma.fence.sync.aligned;");
    out[threadIdx.x] = __CUDA_ARCH__;
  #endif
  }
buffers:
  out: {type: int, count: 128}
launch: {kernel: fence, block: 128, args: [out]}
expect:
  out: {fill: 900}
