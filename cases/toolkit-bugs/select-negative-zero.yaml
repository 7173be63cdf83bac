description: Minus zero is not less than zero, so the conditional gives plus zero. No fast-math flag is set.
tags: [toolkit-bugs, "shape:float-select"]
params:
  build, flags: [[optimised, []], [debug, [-G]]]
flags: $flags
source: |
  __global__ void at_most_zero(const double* x, double* out) {
    out[threadIdx.x] = x[threadIdx.x] < 0.0 ? x[threadIdx.x] : 0.0;
  }
buffers:
  x: {type: double, values: [-0.0]}
  out: {type: double, count: 1}
launch: {kernel: at_most_zero, args: [x, out]}
expect:
  out: {values: [0.0]}
known:
  - toolkit: ">=12.0, <=13.5"
    params: {build: optimised}
    why: The optimiser turns the conditional into a minimum, which gives minus zero.
