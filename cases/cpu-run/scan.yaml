description: A prefix sum in one pass, each block waiting for the one before it, matches its own source on the CPU.
tags: [cpu-run]
source: |
  __device__ unsigned blocks_begun, blocks_done, running_total;

  __global__ void scan(const unsigned* x, unsigned* y, int n) {
    extern __shared__ unsigned warp_total[];
    __shared__ unsigned ticket, before_block;
    if (threadIdx.x == 0) ticket = atomicAdd(&blocks_begun, 1);
    __syncthreads();

    const int i = ticket * blockDim.x + threadIdx.x, lane = threadIdx.x % 32, warp = threadIdx.x / 32;
    unsigned sum = i < n ? x[i] : 0;
    for (int by = 1; by < 32; by *= 2) {
      const unsigned earlier = __shfl_up_sync(~0U, sum, by);
      if (lane >= by) sum += earlier;
    }
    if (lane == 31) warp_total[warp] = sum;
    __syncthreads();
    for (int w = 0; w < warp; ++w) sum += warp_total[w];

    if (threadIdx.x == blockDim.x - 1) {
      while (atomicAdd(&blocks_done, 0) != ticket) {}
      __threadfence();
      before_block = atomicAdd(&running_total, sum);
      __threadfence();
      atomicAdd(&blocks_done, 1);
    }
    __syncthreads();
    if (i < n) y[i] = before_block + sum;
  }
params:
  n: [1, 100003]
buffers:
  x: {type: unsigned, count: $n, random: bits}
  y: {type: unsigned, count: $n}
launch: {kernel: scan, threads: $n, block: 256, shared: 32, args: [x, y, $n]}
