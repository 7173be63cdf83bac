description: The magnitude of -LLONG_MAX has its top bit clear. Nothing overflows.
tags: [toolkit-bugs, "shape:abs+select"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void is_huge(const long long* x, int* out) {
    const long long v = x[threadIdx.x];
    const unsigned long long magnitude = v < 0 ? 0ull - v : v;
    out[threadIdx.x] = magnitude >> 63 ? 11 : 22;
  }
buffers:
  x: {type: long long, values: [1, -1, -9223372036854775807]}
  out: {type: int, count: 3}
launch: {kernel: is_huge, block: 3, args: [x, out]}
expect:
  out: {fill: 22}
known:
  - toolkit: ">=13.1, <=13.5"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas takes the absolute value of the high word alone.
  - driver: ">=590, <=595"
    arch: compute_*
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
