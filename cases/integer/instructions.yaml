description: Single instructions on operands that invite folding, with the result kept whole, narrowed or mixed with an operand.
tags: [integer]
params:
  op: [vneg2, vabs2, vibmin_s16x2, vibmax_u16x2, lop3, cvt_sat, add_sat, bfe, slct]
  operand, first: [[variable, B], [repeated, A], [negated, "Neg<B>"], [constant, "K<15>"]]
  use, outer, kept: [[whole, Whole, uint32_t], [low-half, Whole, uint16_t], [mixed-byte, Mixed, uint8_t]]
source: |
  #include "instructions.hpp"
reference: {files: [instructions.hpp]}
buffers:
  a: {type: int32_t, count: 5120, expr: "operand<int32_t>(0, i)"}
  b: {type: int32_t, count: 5120, expr: "operand<int32_t>(1, i)"}
  c: {type: int32_t, count: 5120, expr: "operand<int32_t>(2, i)"}
  out: {type: $kept, count: 5120}
launch: {kernel: "apply<int32_t, $outer<$op<$first, A, C>>, $kept>", threads: 5120, block: 256, args: [a, b, c, out]}
expect:
  out: {expr: "$kept($outer<$op<$first, A, C>>::of(a[i], b[i], c[i]))"}
