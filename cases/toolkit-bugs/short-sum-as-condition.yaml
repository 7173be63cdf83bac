description: The sum wraps to 0 in 16 bits, so the branch is not taken.
tags: [toolkit-bugs]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void add_if(const unsigned short* a, const unsigned short* b, const unsigned short* c, const unsigned short* d,
                         unsigned short* out) {
    const unsigned i = threadIdx.x;
    const unsigned short sum = a[i] + b[i];
    unsigned short result = d[i];
    if (sum > 0) asm("add.u16 %0, %0, %1;" : "+h"(result) : "h"(c[i]));
    out[i] = result;
  }
buffers:
  a: {type: unsigned short, values: [32768]}
  b: {type: unsigned short, values: [32768]}
  c: {type: unsigned short, values: [5]}
  d: {type: unsigned short, values: [7]}
  out: {type: unsigned short, count: 1}
launch: {kernel: add_if, args: [a, b, c, d, out]}
expect:
  out: {values: [7]}
known:
  - toolkit: ">=12.0, <=13.2"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas tests the sum before it wraps.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
