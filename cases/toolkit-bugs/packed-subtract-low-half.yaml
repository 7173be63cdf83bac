description: A packed 16-bit subtraction is right when only the low half is stored. All of it is unsigned.
tags: [toolkit-bugs, "shape:narrow+packed-subtract"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void subtract(const unsigned* a, const unsigned* b, unsigned short* out) {
    out[threadIdx.x] = static_cast<unsigned short>(__vsub2(a[threadIdx.x], b[threadIdx.x]));
  }
buffers:
  a: {type: unsigned, values: [0, 5]}
  b: {type: unsigned, values: [0, 3]}
  out: {type: uint16_t, count: 2}
launch: {kernel: subtract, block: 2, args: [a, b, out]}
expect:
  out: {values: [0, 2]}
known:
  - toolkit: ">=12.4, <=12.9"
    arch: sm_90
    params: {ptxas: O3}
    why: The subtraction becomes a + ~b + 1, and ptxas replaces that 1 with 0, as in packed-add-low-half.
  - driver: ">=580, <=590"
    toolkit: ">=12.4, <=12.9"
    arch: compute_90
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
