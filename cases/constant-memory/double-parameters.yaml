description: Arithmetic on doubles passed as kernel parameters, which travel in a constant bank of their own, is exact.
tags: [constant-memory, smoke]
params:
  op: [add, subtract, multiply, divide, fma, sqrt, to_float, to_integer]
  inputs, a, b: [[plain, 1.1, 3.0], [subnormal, 0x1p-1074, -0x1.8p-1030], [huge, 0x1.fffffffffffffp1023, 0x1p970]]
source: |
  #include "operations.hpp"
  template <class Op> __global__ void apply(double a, double b, double* out) { *out = Op::of(a, b); }
reference: {files: [operations.hpp]}
buffers:
  out: {type: double, count: 1}
launch: {kernel: "apply<op::$op>", args: [$a, $b, out]}
expect:
  out: {expr: "op::$op::of($a, $b)"}
