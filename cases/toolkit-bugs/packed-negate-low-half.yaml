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
