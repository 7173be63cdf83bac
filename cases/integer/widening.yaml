description: An operation in a narrow type feeds one in a wider type.
tags: [integer]
params:
  narrow, wide:
    - [int8_t, int16_t]
    - [uint8_t, uint32_t]
    - [int16_t, int32_t]
    - [uint16_t, uint64_t]
    - [int32_t, int64_t]
    - [uint32_t, uint64_t]
  outer: [Add, Sub, Max]
  inner, operands: [[Neg, A], [Abs, A], [Add, "A, B"], [Min, "A, B"], [MulHi, "A, B"]]
source: |
  #include "formula.hpp"
reference: {files: [formula.hpp]}
buffers:
  a: {type: $wide, count: 5120, expr: "operand<$wide>(0, i)"}
  b: {type: $wide, count: 5120, expr: "operand<$wide>(1, i)"}
  c: {type: $wide, count: 5120, expr: "operand<$wide>(2, i)"}
  out: {type: $wide, count: 5120}
launch:
  kernel: "apply<$wide, $outer<In<$narrow, $inner<$operands>>, C>, $wide>"
  threads: 5120
  block: 256
  args: [a, b, c, out]
expect:
  out: {expr: "$outer<In<$narrow, $inner<$operands>>, C>::of(a[i], b[i], c[i])"}
known:
  - toolkit: ">=12.0, <=13.2"
    arch: sm_90
    params: {narrow: int8_t, inner: Neg}
    why: ptxas does not narrow a negation (toolkit-bugs/negated-short-widened).
  - toolkit: ">=12.0, <=13.5"
    arch: sm_90
    params: {narrow: uint32_t, outer: Sub, inner: MulHi}
    why: ptxas loses a carry (toolkit-bugs/high-product-minus-wide).
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {narrow: int8_t, inner: Neg}
    why: The driver's compiler has the bug of toolkit-bugs/negated-short-widened.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {narrow: uint32_t, outer: Sub, inner: MulHi}
    why: The driver's compiler has the bug of toolkit-bugs/high-product-minus-wide.
