description: >-
  __mul24 gives the low 32 bits of a 48-bit product, so a square can be negative. The source has no arithmetic of its
  own that could overflow.
tags: [toolkit-bugs, "shape:multiply-24"]
params:
  build, flags: [[optimised, []], [debug, [-G]]]
flags: $flags
source: |
  __global__ void square(const int* x, int* out) {
    out[threadIdx.x] = min(__mul24(x[threadIdx.x], x[threadIdx.x]), 0);
  }
buffers:
  x: {type: int, values: [3, 65535]}
  out: {type: int, count: 2}
launch: {kernel: square, block: 2, args: [x, out]}
expect:
  out: {values: [0, -131071]}
known:
  - toolkit: ">=12.0, <=13.2"
    params: {build: optimised}
    why: The NVVM optimiser takes the square to be non-negative, so the PTX already stores a constant 0.
