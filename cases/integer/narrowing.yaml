description: Three operations on the low half of a value that is also used whole, so that it is loaded as a pair.
tags: [integer]
params:
  wide, narrow: [[int32_t, int16_t], [int64_t, int32_t], [uint64_t, uint32_t]]
  outer: [Add, Max]
  middle: [Shr, Shl, Min]
  inner, operands: [[Neg, A], [Abs, A], [Sub, "C, A"]]
source: |
  #include "formula.hpp"
reference: {files: [formula.hpp]}
buffers:
  a: {type: $wide, count: 5120, expr: "operand<$wide>(0, i)"}
  b: {type: $wide, count: 5120, expr: "operand<$wide>(1, i)"}
  c: {type: $wide, count: 5120, expr: "operand<$wide>(2, i)"}
  out: {type: $wide, count: 5120}
launch:
  kernel: "apply<$wide, Add<In<$narrow, $outer<$middle<$inner<$operands>, K<1>>, B>>, A>, $wide>"
  threads: 5120
  block: 256
  args: [a, b, c, out]
expect:
  out: {expr: "Add<In<$narrow, $outer<$middle<$inner<$operands>, K<1>>, B>>, A>::of(a[i], b[i], c[i])"}
known:
  - toolkit: ">=12.0, <=12.6"
    arch: sm_90
    params: {wide: int32_t, middle: Min, inner: [Neg, Abs]}
    why: ptxas has the bug of toolkit-bugs/negated-short-widened.
  - toolkit: ">=12.0, <=13.2"
    arch: sm_90
    params: {wide: int32_t, middle: Shr, inner: [Neg, Abs]}
    why: ptxas has the bug of toolkit-bugs/negated-short-widened.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {wide: int32_t, middle: Shr, inner: [Neg, Abs]}
    why: The driver's compiler has the bug of toolkit-bugs/negated-short-widened.
  - toolkit: ">=12.0, <=13.3"
    arch: sm_90
    params: {wide: int64_t, outer: Add, middle: Shr, inner: Neg}
    why: ptxas has the bug of toolkit-bugs/negated-low-word-halved.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {wide: int64_t, outer: Add, middle: Shr, inner: Neg}
    why: The driver's compiler has the bug of toolkit-bugs/negated-low-word-halved.
