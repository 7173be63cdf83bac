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
launch:
  kernel: "apply<$type, $outer<$middle<A, $inner<B>>, C>, $type>"
  threads: 5120
  block: 256
  args: [a, b, c, out]
expect:
  out: {expr: "$outer<$middle<A, $inner<B>>, C>::of(a[i], b[i], c[i])"}
known:
  - toolkit: ">=12.0, <=12.6"
    arch: sm_90
    params: {type: int16_t, middle: [Min, Max], inner: [Neg, Abs]}
    why: ptxas does not narrow a negation (toolkit-bugs/negated-short-widened).
  - toolkit: ">=12.8, <=13.3"
    arch: sm_90
    params: {type: int16_t, outer: Min, middle: Min, inner: Neg}
    why: ptxas drops the negation (toolkit-bugs/max3-negated).
  - toolkit: ">=12.8, <=13.3"
    arch: sm_90
    params: {type: int16_t, outer: Max, middle: Max, inner: Neg}
    why: ptxas drops the negation (toolkit-bugs/max3-negated).
  - toolkit: ">=12.6, <=13.3"
    arch: sm_90
    params: {type: int32_t, outer: Min, middle: Min, inner: Neg}
    why: ptxas drops the negation (toolkit-bugs/max3-negated).
  - toolkit: ">=12.6, <=13.3"
    arch: sm_90
    params: {type: int32_t, outer: Max, middle: Max, inner: Neg}
    why: ptxas drops the negation (toolkit-bugs/max3-negated).
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {type: [int16_t, int32_t], outer: Min, middle: Min, inner: Neg}
    why: The driver's compiler has the bug of toolkit-bugs/max3-negated.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {type: [int16_t, int32_t], outer: Max, middle: Max, inner: Neg}
    why: The driver's compiler has the bug of toolkit-bugs/max3-negated.
