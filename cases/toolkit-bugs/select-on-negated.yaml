description: An unsigned negation wraps to the least int, which is negative, so slct takes its second operand.
tags: [toolkit-bugs, "shape:negate+slct"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void choose(const int* a, const int* b, const unsigned* c, int* out) {
    const unsigned i = threadIdx.x;
    asm("slct.s32.s32 %0, %1, %2, %3;" : "=r"(out[i]) : "r"(a[i]), "r"(b[i]), "r"(0 - c[i]));
  }
buffers:
  a: {type: int, values: [1]}
  b: {type: int, values: [2]}
  c: {type: unsigned, values: [0x80000000]}
  out: {type: int, count: 1}
launch: {kernel: choose, args: [a, b, c, out]}
expect:
  out: {values: [2]}
known:
  - toolkit: ">=12.0, <=13.5"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas selects as if the negation had not wrapped.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
