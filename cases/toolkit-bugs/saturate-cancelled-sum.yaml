description: The sum wraps to a positive number, so the least int minus that sum saturates to the least int.
tags: [toolkit-bugs, "shape:add+saturate"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void subtract(const unsigned* a, const unsigned* b, int* out) {
    const unsigned i = threadIdx.x;
    asm("sub.sat.s32 %0, %1, %2;" : "=r"(out[i]) : "r"(b[i]), "r"(a[i] + b[i]));
  }
buffers:
  a: {type: unsigned, values: [0xffffffff]}
  b: {type: unsigned, values: [0x80000000]}
  out: {type: int, count: 1}
launch: {kernel: subtract, args: [a, b, out]}
expect:
  out: {values: [-2147483648]}
known:
  - toolkit: ">=12.0, <=13.3"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas cancels b, as if the difference could not saturate.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
