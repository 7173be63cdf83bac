description: >-
  A function whose documented error depends on the range stays within it on every float. The bits of an element's input
  are `first` plus its index.
params:
  range, fn, exact, first, last, ulp, abs:
    - [j0f_near, j0f, j0, 0x00000000, 0x40ffffff, 9, 0]
    - [j0f_far, j0f, j0, 0x41000000, 0x7fffffff, 0, 2.2e-6]
    - [j0f_negative_near, j0f, j0, 0x80000000, 0xc0ffffff, 9, 0]
    - [j0f_negative_far, j0f, j0, 0xc1000000, 0xffffffff, 0, 2.2e-6]
    - [j1f_near, j1f, j1, 0x00000000, 0x40ffffff, 9, 0]
    - [j1f_far, j1f, j1, 0x41000000, 0x7fffffff, 0, 2.2e-6]
    - [j1f_negative_near, j1f, j1, 0x80000000, 0xc0ffffff, 9, 0]
    - [j1f_negative_far, j1f, j1, 0xc1000000, 0xffffffff, 0, 2.2e-6]
    - [y0f_near, y0f, y0, 0x00000000, 0x40ffffff, 9, 0]
    - [y0f_far, y0f, y0, 0x41000000, 0x7fffffff, 0, 2.2e-6]
    - [y0f_negative, y0f, y0, 0x80000000, 0xffffffff, 0, 0]
    - [y1f_near, y1f, y1, 0x00000000, 0x40ffffff, 9, 0]
    - [y1f_far, y1f, y1, 0x41000000, 0x7fffffff, 0, 2.2e-6]
    - [y1f_negative, y1f, y1, 0x80000000, 0xffffffff, 0, 0]
    # No bound holds around the negative zeros of lgammaf, from -2.264 to -10.001.
    - [lgammaf, lgammaf, lgamma, 0x00000000, 0xc010e55f, 6, 0]
    - [lgammaf_negative_far, lgammaf, lgamma, 0xc120041a, 0xffffffff, 6, 0]
source: |
  #include "every-float.cuh"
  EVERY_FLOAT($fn)
reference: {files: [quick.hpp]}
buffers:
  y: {type: float, count: $last - $first + 1}
launch: {kernel: apply, threads: $last - $first + 1, block: 256, args: [y, $first, $last]}
expect:
  y: {expr: "quick::$exact(quick::float_with($first + i))", ulp: $ulp, abs: $abs}
