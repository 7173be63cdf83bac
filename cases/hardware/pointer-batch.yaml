description: A batched kernel finds each member's input and output through lists of pointers.
tags: [hardware]
source: |
  __global__ void scale_each(const float* const* from, float* const* to, float factor) {
    to[blockIdx.x][threadIdx.x] = factor * from[blockIdx.x][threadIdx.x];
  }
buffers:
  a: {type: float, count: 64, random: [-1, 1]}
  b: {type: float, count: 128, random: [-1, 1]}
  y: {type: float, count: [3, 64]}
launch: {kernel: scale_each, grid: 3, block: 64, args: [{pointers: [b+64, a, b]}, {pointers: [y, y+64, y+128]}, 1/sqrt(64)]}
expect:
  y: {expr: "(i < 64 ? b[i + 64] : i < 128 ? a[i - 64] : b[i - 128]) / 8"}
