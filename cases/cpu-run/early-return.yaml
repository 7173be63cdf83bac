description: A barrier counts, and waits for, only the threads that have not returned.
tags: [cpu-run, smoke]
source: |
  __global__ void reverse(const int* x, int* y, int n) {
    __shared__ int staged[256];
    if (threadIdx.x >= n) return;
    staged[threadIdx.x] = x[threadIdx.x];
    const int present = __syncthreads_count(1);
    y[threadIdx.x] = staged[present - 1 - threadIdx.x];
  }
params:
  n: [1, 77, 256]
buffers:
  x: {type: int, count: $n, random: bits}
  y: {type: int, count: $n}
launch: {kernel: reverse, block: 256, args: [x, y, $n]}
expect:
  y: {expr: "x[x.size() - 1 - i]"}
