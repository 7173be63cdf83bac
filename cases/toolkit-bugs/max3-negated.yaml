description: Two chained maxima keep the minus sign of an operand. The inputs are small, so nothing overflows.
tags: [toolkit-bugs, "shape:extreme+negate"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void widest(const int* a, const int* b, const int* c, int* out) {
    const int i = threadIdx.x;
    out[i] = max(max(a[i], -b[i]), c[i]);
  }
buffers:
  a: {type: int, count: 256, random: [-1000, 1000]}
  b: {type: int, count: 256, random: [-1000, 1000]}
  c: {type: int, count: 256, random: [-1000, 1000]}
  out: {type: int, count: 256}
launch: {kernel: widest, block: 256, args: [a, b, c, out]}
expect:
  out: {expr: "std::max({a[i], -b[i], c[i]})"}
known:
  - toolkit: ">=12.6, <=13.3"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas merges the maxima into one instruction and drops the negation (pytorch/pytorch#190973).
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
