description: The sign of -32, which is -1, is added to 1 in each of 20 rounds, under a predicate that holds.
tags: [toolkit-bugs, "shape:loop+predicated+shift-right"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void add_signs(const short* x, const int* rounds, short* out) {
    const short sign = x[0] >> 15, condition = x[1];
    short sum = x[2];
    for (int n = rounds[threadIdx.x]; n > 0; --n)
      asm("{ .reg .pred p; setp.gt.s16 p, %2, 0; @p add.s16 %0, %0, %1; }" : "+h"(sum) : "h"(sign), "h"(condition));
    out[threadIdx.x] = sum;
  }
buffers:
  x: {type: short, values: [-32, 1, 1]}
  rounds: {type: int, values: [20]}
  out: {type: short, count: 1}
launch: {kernel: add_signs, block: 1, args: [x, rounds, out]}
expect:
  out: {values: [-19]}
known:
  - toolkit: ">=12.0, <=13.3"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas unrolls the loop, and adds only once for all the rounds that it has unrolled.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
