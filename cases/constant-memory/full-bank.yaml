description: All 64 KiB of constant memory can be filled and read.
tags: [constant-memory, smoke]
source: |
  __constant__ double table[8192];
  __global__ void reverse(double* out) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = table[8191 - i] + 1;
  }
symbols:
  table: {type: double, count: 8192, random: [-1000, 1000]}
buffers:
  out: {type: double, count: 8192}
launch: {kernel: reverse, threads: 8192, block: 256, args: [out]}
expect:
  out: {expr: "table[8191 - i] + 1"}
