description: A three-way packed minimum uses both halves of a constant. A minimum cannot overflow.
tags: [toolkit-bugs, "shape:packed-extreme"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void least(const unsigned* a, const unsigned* b, unsigned* out) {
    out[threadIdx.x] = __vimin3_s16x2(a[threadIdx.x], 0x0007fff9u, b[threadIdx.x]);
  }
buffers:
  a: {type: unsigned, values: [0x00010001, 0x00090009]}
  b: {type: unsigned, values: [0x00020002, 0x00080008]}
  out: {type: unsigned, count: 2}
launch: {kernel: least, block: 2, args: [a, b, out]}
expect:
  out: {values: [0x0001fff9, 0x0007fff9]}
known:
  - toolkit: ">=12.0, <=12.1"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas replaces the high half of the constant with the sign of its low half.
