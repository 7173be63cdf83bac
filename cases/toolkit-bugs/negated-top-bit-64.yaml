description: The top bit of a negated 64-bit number selects a value. All of it is unsigned.
tags: [toolkit-bugs, "shape:negate+select"]
params:
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  __global__ void pick(const unsigned long long* x, int* out) {
    out[threadIdx.x] = (0 - x[threadIdx.x]) >> 63 ? 11 : 22;
  }
buffers:
  x: {type: uint64_t, values: [0, 1, 0x100000000, 0xffffffffffffffff]}
  out: {type: int, count: 4}
launch: {kernel: pick, block: 4, args: [x, out]}
expect:
  out: {values: [22, 11, 11, 22]}
known:
  - toolkit: "12.0"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas negates the high word alone, without the borrow from the low one.
