description: Operations with a documented error of 0 ULP give the C library's result, bit for bit.
tags: [math]
params:
  fn: [add, sub, mul, div, sqrt, fma, fabs, fdim, fmod, remainder, remquo, remquo_quotient, ceil, floor, trunc, round,
       nearbyint, rint, lrint, llrint, lround, llround, frexp, frexp_exponent, modf, modf_whole, ldexp, scalbn, scalbln,
       ilogb, logb, nextafter, copysign]
  type: [float, double]
source: |
  #include "ieee.hpp"
  template <class Operation, class T>
  __global__ void apply(const T* x, T* out) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = Operation::of(x[i], x[i + 1], x[i + 2]);
  }
reference: {files: [ieee.hpp]}
buffers:
  any: {type: $type, count: 1048576 + 2, random: bits}
  usual: {type: $type, count: 65536 + 2, random: [-100, 100]}
  corner: {type: $type, count: 65536 + 2, random: edges}
  of_any: {type: $type, count: 1048576}
  of_usual: {type: $type, count: 65536}
  of_corner: {type: $type, count: 65536}
launch:
  - {kernel: "apply<ieee::$fn, $type>", threads: 1048576, block: 256, args: [any, of_any]}
  - {kernel: "apply<ieee::$fn, $type>", threads: 65536, block: 256, args: [usual, of_usual]}
  - {kernel: "apply<ieee::$fn, $type>", threads: 65536, block: 256, args: [corner, of_corner]}
expect:
  of_any: {expr: "ieee::$fn::of(any[i], any[i + 1], any[i + 2])"}
  of_usual: {expr: "ieee::$fn::of(usual[i], usual[i + 1], usual[i + 2])"}
  of_corner: {expr: "ieee::$fn::of(corner[i], corner[i + 1], corner[i + 2])"}
