description: An unsigned negation wraps to the least int, which then saturates downwards.
tags: [toolkit-bugs, "shape:negate+saturate", "shape:compare+saturate"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void saturate(const unsigned long long* x, int* out) {
    asm("cvt.sat.s8.s32 %0, %1;" : "=r"(out[threadIdx.x]) : "r"(static_cast<int>(0 - x[threadIdx.x])));
  }
buffers:
  x: {type: unsigned long long, values: [0x80000000]}
  out: {type: int, count: 1}
launch: {kernel: saturate, args: [x, out]}
expect:
  out: {values: [-128]}
known:
  - toolkit: ">=12.0, <=13.5"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas saturates as if the negation had not wrapped.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
