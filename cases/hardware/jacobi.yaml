description: Each of 200 launches sees all that the one before wrote, in every block.
tags: [hardware]
source: |
  __host__ __device__ float relaxed(const float* u, int i) { return (u[(i + 4095) % 4096] + u[(i + 1) % 4096]) / 2; }
  __global__ void sweep(const float* from, float* to) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    to[i] = relaxed(from, i);
  }
  void sweep_on_cpu(const float* from, float* to) { for (int i = 0; i < 4096; ++i) to[i] = relaxed(from, i); }
reference: {run: "for (int n = 0; n < 100; ++n) sweep_on_cpu(u, next), sweep_on_cpu(next, u)"}
buffers:
  u: {type: float, count: 4096, random: [1, 2]}
  next: {type: float, count: 4096}
launch:
  times: 100
  launch:
    - {kernel: sweep, threads: 4096, block: 64, args: [u, next]}
    - {kernel: sweep, threads: 4096, block: 64, args: [next, u]}
expect: {u: {}}
