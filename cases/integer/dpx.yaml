description: The 32-bit DPX intrinsics. The operands are halved, so that no sum overflows.
tags: [integer]
params:
  op: [vimax3_s32, vimin3_s32, vimax3_u32, vimin3_s32_relu, viaddmax_s32, viaddmin_u32, viaddmax_s32_relu]
  operand, second:
    [[variable, B], [repeated, A], [negated, "Neg<B>"], [absolute, "Abs<B>"], [constant, "K<0x0007fff9>"]]
source: |
  #include "intrinsics.hpp"
reference: {files: [intrinsics.hpp]}
buffers:
  a: {type: int32_t, count: 5120, expr: "operand<int32_t>(0, i) / 2"}
  b: {type: int32_t, count: 5120, expr: "operand<int32_t>(1, i) / 2"}
  c: {type: int32_t, count: 5120, expr: "operand<int32_t>(2, i) / 2"}
  out: {type: int32_t, count: 5120}
launch: {kernel: "apply<int32_t, $op<A, $second, C>, int32_t>", threads: 5120, block: 256, args: [a, b, c, out]}
expect:
  out: {expr: "$op<A, $second, C>::of(a[i], b[i], c[i])"}
known:
  - toolkit: ">=12.6, <=13.3"
    arch: sm_90
    params: {op: [vimax3_s32, vimin3_s32, vimin3_s32_relu], operand: negated}
    why: ptxas drops the negation (toolkit-bugs/max3-negated).
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {op: [vimax3_s32, vimin3_s32, vimin3_s32_relu], operand: negated}
    why: The driver's compiler has the bug of toolkit-bugs/max3-negated.
