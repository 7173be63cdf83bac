description: Pairs of operations with a repeated or a constant operand, which the optimiser can fold.
tags: [integer]
params:
  type: [uint8_t, int16_t, int32_t, uint32_t, int64_t]
  outer: [Min, Add, MulHi, Less]
  inner, operands: [[Neg, A], [Abs, A], [Max, "A, K<7>"], [MulHi, "A, A"], [Shr, "A, K<3>"]]
  operand, last: [[repeated, A], [constant, "K<-2>"]]
source: |
  #include "formula.hpp"
reference: {files: [formula.hpp]}
buffers:
  a: {type: $type, count: 5120, expr: "operand<$type>(0, i)"}
  b: {type: $type, count: 5120, expr: "operand<$type>(1, i)"}
  c: {type: $type, count: 5120, expr: "operand<$type>(2, i)"}
  out: {type: $type, count: 5120}
launch:
  kernel: "apply<$type, $outer<$inner<$operands>, $last>, $type>"
  threads: 5120
  block: 256
  args: [a, b, c, out]
expect:
  out: {expr: "$outer<$inner<$operands>, $last>::of(a[i], b[i], c[i])"}
known:
  - toolkit: ">=12.0, <=13.2"
    arch: sm_90
    params: {type: int16_t, outer: MulHi, inner: [Neg, Abs]}
    why: ptxas does not narrow a negation (toolkit-bugs/negated-short-widened).
  - toolkit: ">=12.0, <=13.2"
    arch: sm_90
    params: {type: int16_t, outer: Less, inner: [Neg, Abs], operand: constant}
    why: ptxas does not narrow a negation (toolkit-bugs/negated-short-widened).
  - toolkit: ">=12.0, <=12.6"
    arch: sm_90
    params: {type: int16_t, outer: Min, inner: [Neg, Abs], operand: constant}
    why: ptxas does not narrow a negation (toolkit-bugs/negated-short-widened).
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {type: int16_t, outer: MulHi, inner: [Neg, Abs]}
    why: The driver's compiler has the bug of toolkit-bugs/negated-short-widened.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {type: int16_t, outer: Less, inner: [Neg, Abs], operand: constant}
    why: The driver's compiler has the bug of toolkit-bugs/negated-short-widened.
