description: slct takes its first operand when the selector is not negative.
tags: [toolkit-bugs, "shape:slct"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void choose(const int* a, const int* b, int* out) {
    asm("slct.s32.s32 %0, %1, %2, %3;" : "=r"(out[threadIdx.x]) : "r"(a[threadIdx.x]), "r"(b[threadIdx.x]), "r"(2147483647));
  }
buffers:
  a: {type: int, values: [1]}
  b: {type: int, values: [2]}
  out: {type: int, count: 1}
launch: {kernel: choose, args: [a, b, out]}
expect:
  out: {values: [1]}
known:
  - toolkit: ">=12.0, <=13.3"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas takes the other operand.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
