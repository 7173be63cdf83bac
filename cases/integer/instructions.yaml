description: Single instructions on operands that invite folding, with the result kept whole, narrowed or mixed with an operand.
tags: [integer]
params:
  op: [vneg2, vabs2, vibmin_s16x2, vibmax_u16x2, lop3, cvt_sat, cvt_sat_u32, add_sat, sub_sat, bfe, bfe_cvt_sat, slct,
       slct_by_first, set]
  operand, first:
    - [variable, B]
    - [repeated, A]
    - [negated, "Neg<B>"]
    - [sum, "Add<A, B>"]
    - [is-zero, "cnot<B, B, B>"]
    - [constant, "K<15>"]
    - [largest, "K<0x7fffffff>"]
  use, outer, kept:
    [[whole, Whole, uint32_t], [low-half, Whole, uint16_t], [mixed-byte, Mixed, uint8_t], [is-one, IsOne, int64_t]]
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
known:
  - toolkit: ">=12.0, <=13.5"
    arch: sm_90
    params: {op: cvt_sat, operand: negated, use: [whole, low-half, mixed-byte]}
    why: ptxas has the bug of toolkit-bugs/saturate-negated.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {op: cvt_sat, operand: negated, use: [whole, low-half, mixed-byte]}
    why: The driver's compiler has the bug of toolkit-bugs/saturate-negated.
  - toolkit: ">=12.0, <=12.9"
    arch: sm_90
    params: {op: [add_sat, sub_sat], operand: negated}
    why: ptxas has the bug of toolkit-bugs/saturate-negated.
  - toolkit: ">=12.0, <=13.3"
    arch: sm_90
    params: {op: lop3, operand: repeated, use: mixed-byte}
    why: ptxas has the bug of toolkit-bugs/lop3-repeated-low-byte.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {op: lop3, operand: repeated, use: mixed-byte}
    why: The driver's compiler has the bug of toolkit-bugs/lop3-repeated-low-byte.
  - toolkit: ">=12.0, <=13.3"
    arch: sm_90
    params: {op: [vibmax_u16x2, vibmin_s16x2], operand: [constant, largest]}
    why: ptxas has the bug of toolkit-bugs/packed-choice-constant.
  - driver: ">=580, <=595"
    arch: compute_90
    cc: "9.0"
    params: {op: [vibmax_u16x2, vibmin_s16x2], operand: [constant, largest]}
    why: The driver's compiler has the bug of toolkit-bugs/packed-choice-constant.
  - toolkit: ">=12.4, <=13.0"
    arch: sm_90
    params: {op: vneg2, use: low-half}
    why: ptxas has the bug of toolkit-bugs/packed-negate-low-half.
  - driver: ">=580, <=590"
    toolkit: ">=12.4"
    arch: compute_90
    cc: "9.0"
    params: {op: vneg2, use: low-half}
    why: The driver's compiler has the bug of toolkit-bugs/packed-negate-low-half.
  - toolkit: ">=12.0, <=13.5"
    arch: sm_90
    params: {op: bfe_cvt_sat, operand: [variable, repeated, negated, sum], use: [whole, low-half, mixed-byte]}
    why: ptxas has the bug of toolkit-bugs/signed-field-as-unsigned.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {op: bfe_cvt_sat, operand: [variable, repeated, negated, sum], use: [whole, low-half, mixed-byte]}
    why: The driver's compiler has the bug of toolkit-bugs/signed-field-as-unsigned.
  - toolkit: ">=12.0, <=13.5"
    arch: sm_90
    params: {op: slct_by_first, operand: negated}
    why: ptxas has the bug of toolkit-bugs/select-on-negated.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {op: slct_by_first, operand: negated}
    why: The driver's compiler has the bug of toolkit-bugs/select-on-negated.
  - toolkit: ">=12.0, <=13.3"
    arch: sm_90
    params: {op: slct_by_first, operand: largest}
    why: ptxas has the bug of toolkit-bugs/select-on-constant.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {op: slct_by_first, operand: largest}
    why: The driver's compiler has the bug of toolkit-bugs/select-on-constant.
  - toolkit: ">=12.0, <=13.3"
    arch: sm_90
    params: {op: set, operand: [variable, negated, sum, is-zero, constant], use: is-one}
    why: ptxas has the bug of toolkit-bugs/set-compared-with-one.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {op: set, operand: [variable, negated, sum, is-zero, constant], use: is-one}
    why: The driver's compiler has the bug of toolkit-bugs/set-compared-with-one.
  - toolkit: ">=12.0, <=13.5"
    arch: sm_90
    params: {op: cvt_sat_u32, operand: is-zero}
    why: ptxas has the bug of toolkit-bugs/saturate-negated.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {op: cvt_sat_u32, operand: is-zero}
    why: The driver's compiler has the bug of toolkit-bugs/saturate-negated.
  - toolkit: ">=12.0, <=13.3"
    arch: sm_90
    params: {op: sub_sat, operand: sum}
    why: ptxas has the bug of toolkit-bugs/saturate-cancelled-sum.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {op: sub_sat, operand: sum}
    why: The driver's compiler has the bug of toolkit-bugs/saturate-cancelled-sum.
