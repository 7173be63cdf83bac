description: A 24-bit product, which wraps to 32 bits, feeds another operation.
tags: [integer]
params:
  op: [mul24, umul24]
  operand, second: [[variable, B], [repeated, A], [constant, "K<0x7fffff>"]]
  outer: [Min, Add, Shr, Less]
source: |
  #include "intrinsics.hpp"
reference: {files: [intrinsics.hpp]}
buffers:
  a: {type: int32_t, count: 5120, expr: "operand<int32_t>(0, i)"}
  b: {type: int32_t, count: 5120, expr: "operand<int32_t>(1, i)"}
  c: {type: int32_t, count: 5120, expr: "operand<int32_t>(2, i)"}
  out: {type: int32_t, count: 5120}
launch:
  kernel: "apply<int32_t, $outer<$op<A, $second>, K<2>>, int32_t>"
  threads: 5120
  block: 256
  args: [a, b, c, out]
expect:
  out: {expr: "$outer<$op<A, $second>, K<2>>::of(a[i], b[i], c[i])"}
known:
  - toolkit: ">=12.0, <=13.2"
    params: {op: mul24, operand: repeated, outer: [Min, Shr, Less]}
    why: NVVM takes the square to be non-negative (toolkit-bugs/mul24-square).
