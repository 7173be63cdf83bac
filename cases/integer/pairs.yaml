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
known:
  - toolkit: ">=12.0, <=13.2"
    arch: sm_90
    params: {type: int16_t, outer: [MulHi, Shr, Less, Select], inner: [Neg, Abs]}
    why: ptxas does not narrow a negation (toolkit-bugs/negated-short-widened).
  - toolkit: ">=12.0, <=13.2"
    arch: sm_90
    params: {type: uint16_t, outer: Select, inner: Neg}
    why: ptxas does not narrow a negation (toolkit-bugs/negated-short-widened).
  - toolkit: ">=12.0, <=12.6"
    arch: sm_90
    params: {type: int16_t, outer: [Min, Max], inner: [Neg, Abs]}
    why: ptxas does not narrow a negation (toolkit-bugs/negated-short-widened).
  - toolkit: ">=12.0, <=13.0"
    arch: sm_90
    params: {type: [int32_t, int64_t], outer: Select, inner: Abs}
    why: ptxas takes the top bit of a magnitude to be clear (toolkit-bugs/magnitude-top-bit).
  - toolkit: ">=13.1, <=13.5"
    arch: sm_90
    params: {type: int64_t, outer: Select, inner: Abs}
    why: ptxas takes the magnitude of the high word alone (toolkit-bugs/magnitude-high-word).
  - toolkit: "12.0"
    arch: sm_90
    params: {type: [int64_t, uint64_t], outer: Select, inner: Neg}
    why: ptxas negates the high word alone (toolkit-bugs/negated-top-bit-64).
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {type: int16_t, outer: [MulHi, Shr, Less, Select], inner: [Neg, Abs]}
    why: The driver's compiler has the bug of toolkit-bugs/negated-short-widened.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {type: uint16_t, outer: Select, inner: Neg}
    why: The driver's compiler has the bug of toolkit-bugs/negated-short-widened.
  - driver: "580"
    arch: compute_*
    cc: "9.0"
    params: {type: [int32_t, int64_t], outer: Select, inner: Abs}
    why: The driver's compiler has the bug of toolkit-bugs/magnitude-top-bit.
  - driver: ">=590, <=595"
    arch: compute_*
    cc: "9.0"
    params: {type: int64_t, outer: Select, inner: Abs}
    why: The driver's compiler has the bug of toolkit-bugs/magnitude-high-word.
