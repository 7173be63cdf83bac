description: No number is greater than itself, so the first term is 0 and the sum cannot wrap.
tags: [toolkit-bugs, "shape:guarded-add+saturate"]
params:
  build, flags: [[optimised, []], [debug, [-G]]]
flags: $flags
source: |
  __global__ void add(const unsigned* x, const unsigned* y, unsigned* out) {
    const unsigned i = threadIdx.x;
    const unsigned second = y[i];
    const unsigned zero = x[i] > x[i] ? x[i] - x[i] : 0;
    const unsigned first = zero;
    out[i] = first + second < first ? 0xffffffff : first + second;
  }
buffers:
  x: {type: unsigned, values: [3]}
  y: {type: unsigned, values: [7]}
  out: {type: unsigned, count: 1}
launch: {kernel: add, args: [x, y, out]}
expect:
  out: {values: [7]}
known:
  - toolkit: ">=12.0, <=13.5"
    params: {build: optimised}
    why: The NVVM optimiser takes the sum to wrap, so the PTX already stores all ones.
