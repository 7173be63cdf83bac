description: Two-input packed intrinsics, kept whole or narrowed to their low lanes.
tags: [integer]
params:
  op: [vadd2, vsub2, vmaxs2, vminu2, vabsdiffs2, vaddus2, vcmplts2, vadd4, vmins4, vabsdiffu4, vimax_s16x2_relu,
       vimax_s32_relu]
  operand, second:
    [[variable, B], [repeated, A], [negated, "Neg<B>"], [absolute, "Abs<B>"], [constant, "K<0x0007fff9>"]]
  kept: [uint32_t, uint16_t]
source: |
  #include "intrinsics.hpp"
reference: {files: [intrinsics.hpp]}
buffers:
  a: {type: int32_t, count: 5120, expr: "operand<int32_t>(0, i)"}
  b: {type: int32_t, count: 5120, expr: "operand<int32_t>(1, i)"}
  c: {type: int32_t, count: 5120, expr: "operand<int32_t>(2, i)"}
  out: {type: $kept, count: 5120}
launch: {kernel: "apply<int32_t, $op<A, $second>, $kept>", threads: 5120, block: 256, args: [a, b, c, out]}
expect:
  out: {expr: "$kept($op<A, $second>::of(a[i], b[i], c[i]))"}
known:
  - toolkit: ">=12.0, <=13.0"
    arch: sm_90
    params: {op: vadd2, operand: constant, kept: uint16_t}
    why: ptxas loses a packed constant (toolkit-bugs/packed-add-low-half).
  - toolkit: ">=12.4, <=12.9"
    arch: sm_90
    params: {op: vsub2, kept: uint16_t}
    why: ptxas loses the 1 of a packed negation (toolkit-bugs/packed-subtract-low-half).
  - toolkit: "13.0"
    arch: sm_90
    params: {op: vsub2, operand: constant, kept: uint16_t}
    why: ptxas loses a packed constant (toolkit-bugs/packed-add-low-half).
  - toolkit: ">=12.0, <=12.2"
    arch: sm_90
    params: {op: vminu2, operand: constant, kept: uint16_t}
    why: ptxas loses a packed constant (toolkit-bugs/packed-max-low-half).
  - toolkit: ">=12.0, <=12.4"
    arch: sm_90
    params: {op: vimax_s32_relu, operand: absolute}
    why: ptxas drops the abs (toolkit-bugs/relu-of-abs).
  - driver: ">=580, <=590"
    arch: compute_90
    cc: "9.0"
    params: {op: [vadd2, vsub2], operand: constant, kept: uint16_t}
    why: The driver's compiler has the bug of toolkit-bugs/packed-add-low-half.
  - driver: ">=580, <=590"
    toolkit: ">=12.4, <=12.9"
    arch: compute_90
    cc: "9.0"
    params: {op: vsub2, operand: [variable, repeated, negated, absolute], kept: uint16_t}
    why: The driver's compiler has the bug of toolkit-bugs/packed-subtract-low-half.
