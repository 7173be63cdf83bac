description: Bessel functions stay within their documented error, which is in ULP below 8 and absolute beyond.
tags: [math]
params:
  fn, type, exact, ulp, abs:
    - [j0f, float, j0, 9, 2.2e-6]
    - [j1f, float, j1, 9, 2.2e-6]
    - [y0f, float, y0, 9, 2.2e-6]
    - [y1f, float, y1, 9, 2.2e-6]
    - [j0, double, j0, 7, 5e-12]
    - [j1, double, j1, 7, 5e-12]
    - [y0, double, y0, 7, 5e-12]
    - [y1, double, y1, 7, 5e-12]
files: [functions.cu]
reference: {files: [bessel.hpp]}
buffers:
  any: {type: $type, count: 1048576, random: bits}
  near: {type: $type, count: 262144, random: [0, 8]}
  far: {type: $type, count: 262144, random: [8, 1000]}
  corner: {type: $type, count: 256, random: edges}
  of_any: {type: $type, count: 1048576}
  of_near: {type: $type, count: 262144}
  of_far: {type: $type, count: 262144}
  of_corner: {type: $type, count: 256}
launch:
  - {kernel: apply_$fn, threads: 1048576, block: 256, args: [any, of_any]}
  - {kernel: apply_$fn, threads: 262144, block: 256, args: [near, of_near]}
  - {kernel: apply_$fn, threads: 262144, block: 256, args: [far, of_far]}
  - {kernel: apply_$fn, block: 256, args: [corner, of_corner]}
expect:
  of_any: {expr: "exact::$exact(any[i])", ulp: $ulp, abs: $abs}
  of_near: {expr: "exact::$exact(near[i])", ulp: $ulp}
  of_far: {expr: "exact::$exact(far[i])", abs: $abs}
  of_corner: {expr: "exact::$exact(corner[i])", ulp: $ulp, abs: $abs}
