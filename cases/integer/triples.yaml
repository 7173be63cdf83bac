description: Three operations, outer(middle(a, inner(b)), c), which the optimiser merges into three-input instructions.
tags: [integer]
params:
  type: [int16_t, int32_t, uint32_t, int64_t]
  outer: [Min, Max, Add]
  middle: [Min, Max, Add]
  inner: [Neg, Abs, Narrow]
source: |
  #include "formula.hpp"
reference: {files: [formula.hpp]}
buffers:
  a: {type: $type, count: 5120, expr: "operand<$type>(0, i)"}
  b: {type: $type, count: 5120, expr: "operand<$type>(1, i)"}
  c: {type: $type, count: 5120, expr: "operand<$type>(2, i)"}
  out: {type: $type, count: 5120}
launch: {kernel: "apply<$type, $outer<$middle<A, $inner<B>>, C>, $type>", threads: 5120, block: 256, args: [a, b, c, out]}
expect:
  out: {expr: "$outer<$middle<A, $inner<B>>, C>::of(a[i], b[i], c[i])"}
