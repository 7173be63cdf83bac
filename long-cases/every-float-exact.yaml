description: A function that has one right result gives it for every float, with the sign of each zero.
params:
  fn: [sqrtf, fabsf, logbf, ceilf, floorf, truncf, roundf, rintf, nearbyintf]
source: |
  #include "every-float.cuh"
  EVERY_FLOAT($fn)
reference: {files: [quick.hpp]}
buffers:
  y: {type: float, count: 1 << 32}
launch: {kernel: apply, threads: 1 << 32, block: 256, args: [y, 0, 0xffffffff]}
expect:
  y: {expr: "$fn(quick::float_with(i))"}
