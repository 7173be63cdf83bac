description: The low word of x is 3, and -3 >> 1 is -2. The high word adds 10 to that.
tags: [toolkit-bugs, "shape:add+narrow+negate", "shape:narrow+negate+subtract"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void halve(const unsigned long long* x, int* out) {
    const unsigned i = threadIdx.x;
    out[i] = (int(0 - unsigned(x[i])) >> 1) + int(x[i] >> 32);
  }
buffers:
  x: {type: uint64_t, values: [0xa00000003]}
  out: {type: int, count: 1}
launch: {kernel: halve, args: [x, out]}
expect:
  out: {values: [8]}
known:
  - toolkit: ">=12.0, <=13.3"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas merges the negation, the shift and the sum into one instruction, which rounds the other way.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
