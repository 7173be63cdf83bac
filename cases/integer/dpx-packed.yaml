description: The packed DPX intrinsics, kept whole or narrowed to their low lane.
tags: [integer]
params:
  op: [vimin3_s16x2, vimax3_u16x2, vimax3_s16x2_relu, viaddmax_s16x2, viaddmin_u16x2, viaddmin_s16x2_relu]
  operand, second: [[variable, B], [repeated, A], [sum, "vadd2<B, C>"], [constant, "K<0x0007fff9>"]]
  kept: [uint32_t, uint16_t]
source: |
  #include "intrinsics.hpp"
reference: {files: [intrinsics.hpp]}
buffers:
  a: {type: int32_t, count: 5120, expr: "operand<int32_t>(0, i)"}
  b: {type: int32_t, count: 5120, expr: "operand<int32_t>(1, i)"}
  c: {type: int32_t, count: 5120, expr: "operand<int32_t>(2, i)"}
  out: {type: $kept, count: 5120}
launch: {kernel: "apply<int32_t, $op<A, $second, C>, $kept>", threads: 5120, block: 256, args: [a, b, c, out]}
expect:
  out: {expr: "$kept($op<A, $second, C>::of(a[i], b[i], c[i]))"}
known:
  - toolkit: ">=12.0, <=12.2"
    arch: sm_90
    params: {op: [vimax3_u16x2, viaddmin_u16x2], operand: constant, kept: uint16_t}
    why: ptxas loses a packed constant (toolkit-bugs/packed-max-low-half).
  - toolkit: ">=12.0, <=12.1"
    arch: sm_90
    params: {op: [vimin3_s16x2, vimax3_s16x2_relu], operand: constant, kept: uint32_t}
    why: ptxas loses half of a packed constant (toolkit-bugs/packed-min3-constant).
