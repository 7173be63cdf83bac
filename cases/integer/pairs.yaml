description: Every pair of operations, outer(inner(a, b), c), in every integer type.
tags: [integer]
params:
  type: [int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t, uint64_t]
  outer: [Min, Max, Sub, MulHi, Shr, Less, Select]
  inner, operands:
    [[Neg, A], [Abs, A], [Narrow, A], [Add, "A, B"], [Max, "A, B"], [MulHi, "A, B"], [Shl, "A, B"], [Less, "A, B"]]
source: |
  #include "formula.hpp"
reference: {files: [formula.hpp]}
buffers:
  a: {type: $type, count: 5120, expr: "operand<$type>(0, i)"}
  b: {type: $type, count: 5120, expr: "operand<$type>(1, i)"}
  c: {type: $type, count: 5120, expr: "operand<$type>(2, i)"}
  out: {type: $type, count: 5120}
launch: {kernel: "apply<$type, $outer<$inner<$operands>, C>, $type>", threads: 5120, block: 256, args: [a, b, c, out]}
expect:
  out: {expr: "$outer<$inner<$operands>, C>::of(a[i], b[i], c[i])"}
