description: __tanhf has a relative error of at most 2^-11.
tags: [math]
requires: {toolkit: ">=12.8", cc: ">=7.5"}
source: |
  __global__ void apply(const float* x, float* y) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    y[i] = __tanhf(x[i]);
  }
buffers:
  x: {type: float, count: 1048576, random: bits}
  y: {type: float, count: 1048576}
launch: {kernel: apply, threads: 1048576, block: 256, args: [x, y]}
expect:
  y: {expr: "tanhl(x[i])", rel: 0.00048828125}
