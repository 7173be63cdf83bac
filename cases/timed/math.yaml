description: Sums of 64 calls of a math function, whose code each toolkit brings along.
tags: timed
timed: true
source: |
  __global__ void sum(const float* x, float* y) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    float total = 0;
    for (int step = 1; step <= 64; ++step) total += $fn(x[i] + step / 32.0f);
    y[i] = total;
  }
params: {fn: [erff, asinhf, cbrtf, expm1f]}
buffers:
  x: {type: float, count: 262144, random: [0, 1]}
  y: {type: float, count: 262144}
launch: {kernel: sum, threads: 262144, block: 256, args: [x, y]}
expect:
  y: {rel: 1e-5}
