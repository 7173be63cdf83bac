description: slct takes its first operand when the selector is not negative.
tags: [toolkit-bugs, "shape:select"]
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
