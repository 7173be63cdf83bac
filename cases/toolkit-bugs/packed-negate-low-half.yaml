description: The low half of a packed negation is the negated low half.
tags: [toolkit-bugs, "shape:narrow+packed-negate"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void negate(const unsigned* x, short* out) { out[threadIdx.x] = static_cast<short>(__vneg2(x[threadIdx.x])); }
buffers:
  x: {type: unsigned, values: [5]}
  out: {type: short, count: 1}
launch: {kernel: negate, args: [x, out]}
expect:
  out: {values: [-5]}
known:
  - toolkit: ">=12.4, <=13.0"
    arch: sm_90
    params: {ptxas: O3}
    why: The result is 1 too small, as in packed-subtract-low-half.
  - driver: ">=580, <=590"
    toolkit: ">=12.4"
    arch: compute_90
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
