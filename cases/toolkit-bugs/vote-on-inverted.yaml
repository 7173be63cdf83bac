description: cnot turns true into 0, so no thread of the warp votes yes.
tags: [toolkit-bugs, "shape:compare+vote"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void not_positive(const int* x, unsigned* out) {
    int inverted;
    asm("cnot.b32 %0, %1;" : "=r"(inverted) : "r"(int(x[threadIdx.x] > 0)));
    out[threadIdx.x] = __ballot_sync(~0u, inverted);
  }
buffers:
  x: {type: int, count: 32, fill: 1}
  out: {type: unsigned, count: 32}
launch: {kernel: not_positive, block: 32, args: [x, out]}
expect:
  out: {fill: 0}
known:
  - toolkit: ">=12.0, <=13.5"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas drops the inversion.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
