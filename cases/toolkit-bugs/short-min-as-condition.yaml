description: The least of a negative short and 0 is not 0, so the division takes place.
tags: [toolkit-bugs, "shape:divide+widen"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void divide_if(const short* x, const int* y, int* out) {
    const unsigned i = threadIdx.x;
    short least;
    asm("min.s16 %0, %1, 0;" : "=h"(least) : "h"(x[i]));
    out[i] = least != 0 ? y[i] / least : y[i];
  }
buffers:
  x: {type: short, values: [-2]}
  y: {type: int, values: [14]}
  out: {type: int, count: 1}
launch: {kernel: divide_if, args: [x, y, out]}
expect:
  out: {values: [-7]}
known:
  - toolkit: ">=12.8, <=13.3"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas takes the minimum to be 0.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
