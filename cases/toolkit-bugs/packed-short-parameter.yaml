description: Both operands are widened with zeros, so the high lane of the result is 0, whatever the next parameter holds.
tags: [toolkit-bugs, "shape:packed-add+widen", "shape:packed-distance+widen", "shape:packed-add-extreme+widen",
  "shape:packed-extreme+widen"]
params:
  op, result: [[vadd2, 24], [vsub2, 0xfff2]]
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void vadd2(unsigned short a, unsigned short b, unsigned short unused, unsigned* out) {
    out[threadIdx.x] = __vadd2(a, b);
  }
  __global__ void vsub2(unsigned short a, unsigned short b, unsigned short unused, unsigned* out) {
    out[threadIdx.x] = __vsub2(a, b);
  }
buffers:
  out: {type: unsigned, count: 1}
launch: {kernel: $op, args: [5, 19, 103, out]}
expect:
  out: {values: [$result]}
known:
  - toolkit: ">=12.0, <=13.3"
    arch: sm_90
    params: {op: vadd2, ptxas: O3}
    why: ptxas reads a 16-bit parameter as 32 bits, so the next parameter becomes its high lane.
  - driver: ">=580, <=595"
    arch: compute_90
    cc: "9.0"
    params: {op: vadd2, ptxas: O3}
    why: The driver's compiler has the same bug.
  - toolkit: ">=13.0, <=13.5"
    arch: sm_90
    params: {op: vsub2, ptxas: O3}
    why: ptxas reads a 16-bit parameter as 32 bits, so the next parameter becomes its high lane.
  - driver: ">=580, <=595"
    toolkit: ">=13.0"
    arch: compute_90
    cc: "9.0"
    params: {op: vsub2, ptxas: O3}
    why: The driver's compiler has the same bug.
