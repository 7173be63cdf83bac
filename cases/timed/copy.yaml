description: A copy that only memory limits. No compiler should change its time.
tags: timed
timed: true
source: |
  __global__ void copy(const int* x, int* y) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = x[i];
  }
buffers:
  x: {type: int, count: 4194304, random: bits}
  y: {type: int, count: 4194304}
launch: {kernel: copy, threads: 4194304, block: 256, args: [x, y]}
expect:
  y: {expr: "x[i]"}
