description: A 64-bit number is subtracted from the high half of a 32-bit product. All of it is unsigned.
tags: [toolkit-bugs, "shape:high-product+subtract+widen", "shape:carry+high-product"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void subtract(const unsigned* a, const unsigned* b, const unsigned long long* c, unsigned long long* out) {
    const int i = threadIdx.x;
    out[i] = __umulhi(a[i], b[i]) - c[i];
  }
buffers:
  a: {type: unsigned, values: [0, 0x10000, 0x10000]}
  b: {type: unsigned, values: [0, 0x50000, 0x50000]}
  c: {type: uint64_t, values: [0, 0, 1]}
  out: {type: uint64_t, count: 3}
launch: {kernel: subtract, block: 3, args: [a, b, c, out]}
expect:
  out: {values: [0, 5, 4]}
known:
  - toolkit: ">=12.0, <=13.5"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas loses a carry, and the result is 2^32 too small when the low word of c is 0.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
