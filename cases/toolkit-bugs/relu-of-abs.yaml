description: A clamped maximum keeps the absolute value of an operand. The inputs are small, so nothing overflows.
tags: [toolkit-bugs, "shape:abs+extreme"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void clamp(const int* a, const int* b, int* out) {
    out[threadIdx.x] = __vimax_s32_relu(a[threadIdx.x], abs(b[threadIdx.x]));
  }
buffers:
  a: {type: int, values: [0, 0, 3, -3]}
  b: {type: int, values: [1, -1, -5, -2]}
  out: {type: int, count: 4}
launch: {kernel: clamp, block: 4, args: [a, b, out]}
expect:
  out: {values: [1, 1, 5, 2]}
known:
  - toolkit: ">=12.0, <=12.4"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas drops the abs.
