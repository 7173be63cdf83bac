description: The least of a sum and 0, raised to at least 0, is always 0, so nothing is divided.
tags: [toolkit-bugs, "shape:add-extreme+divide", "shape:add-extreme+compare", "shape:add-extreme+select",
       "shape:narrow+packed-add-extreme+select"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void divide_if(const int* a, const int* b, const unsigned* c, unsigned* out) {
    const unsigned i = threadIdx.x;
    int zero;
    asm("cvt.sat.s8.s16 %0, %1;" : "=r"(zero) : "h"(short{0}));
    const unsigned divisor = __viaddmin_s32_relu(b[i], a[i], zero);
    out[i] = divisor > 0 ? c[i] / divisor : c[i];
  }
buffers:
  a: {type: int, values: [-24215]}
  b: {type: int, values: [536870911]}
  c: {type: unsigned, values: [7]}
  out: {type: unsigned, count: 1}
launch: {kernel: divide_if, args: [a, b, c, out]}
expect:
  out: {values: [7]}
known:
  - toolkit: ">=12.0, <=13.3"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas divides all the same.
  - driver: ">=580, <=595"
    arch: compute_90
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
