description: The flags of a packed minimum say in which halves the first operand, a constant, was the smaller.
tags: [toolkit-bugs, "shape:packed-choice"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void choose(const unsigned* x, unsigned* out) {
    bool high, low;
    const unsigned least = __vibmin_s16x2(15u, x[threadIdx.x], &high, &low);
    out[threadIdx.x] = least + 2 * high + low;
  }
buffers:
  x: {type: unsigned, values: [0x00010001]}
  out: {type: unsigned, count: 1}
launch: {kernel: choose, args: [x, out]}
expect:
  out: {values: [3]}
known:
  - toolkit: ">=12.0, <=13.3"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas gives wrong results when one operand is a constant.
  - driver: ">=580, <=595"
    arch: compute_90
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
