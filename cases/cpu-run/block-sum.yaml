description: A sum by shuffles, shared memory and an atomic, in two launches, is right.
tags: [cpu-run, smoke]
source: |
  template <class T>
  __global__ void block_sums(const T* x, T* partial, int n) {
    extern __shared__ int warp_sum[];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    T v = i < n ? x[i] : 0;
    for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(~0U, v, d);
    if (threadIdx.x % 32 == 0) warp_sum[threadIdx.x / 32] = v;
    __syncthreads();
    if (threadIdx.x != 0) return;
    for (int w = 1; w < blockDim.x / 32; ++w) v += warp_sum[w];
    partial[blockIdx.x] = v;
  }
  __global__ void add_up(const int* partial, int* total) { atomicAdd(total, partial[threadIdx.x]); }
params:
  n: [1, 1000, 65537]
buffers:
  x: {type: int, count: $n, random: [-100, 100]}
  partial: {type: int, count: 257}
  total: {type: int, values: [0]}
launch:
  - {kernel: block_sums<int>, grid: 257, block: 256, shared: 32, args: [x, partial, $n]}
  - {kernel: add_up, block: 257, args: [partial, total]}
expect:
  partial: {code: "for (size_t k = 0; k < x.size(); ++k) self[k / 256] += x[k];"}
  total: {code: "for (int v : x) self[0] += v;"}
