description: A value that decides whether another operation takes place, so that the optimiser can fold the comparison.
tags: [integer]
params:
  type: [int16_t, uint16_t, uint32_t]
  guarded: [AddIf, DivideIf]
  value, condition:
    - [sum, "Add<A, B>"]
    - [difference, "Sub<A, B>"]
    - [product, "Mul<A, B>"]
    - [magnitude, "Abs<A>"]
    - [remainder, "Remainder<A, B>"]
    - [least, "SignedMin<A, K<0>>"]
    - [relu, "In<int32_t, viaddmin_s32_relu<Shr<A, K<1>>, Shr<B, K<1>>, K<0>>>"]
    - [low-lane, "In<uint32_t, Narrow<viaddmin_s16x2<A, B, K<0>>>>"]
source: |
  #include "conditions.hpp"
reference: {files: [conditions.hpp]}
buffers:
  a: {type: $type, count: 5120, expr: "operand<$type>(0, i)"}
  b: {type: $type, count: 5120, expr: "operand<$type>(1, i)"}
  c: {type: $type, count: 5120, expr: "operand<$type>(2, i)"}
  out: {type: $type, count: 5120}
launch: {kernel: "apply<$type, $guarded<$condition>, $type>", threads: 5120, block: 256, args: [a, b, c, out]}
expect:
  out: {expr: "$guarded<$condition>::of(a[i], b[i], c[i])"}
known:
  - toolkit: ">=12.0, <=13.2"
    arch: sm_90
    params: {type: [int16_t, uint16_t], guarded: AddIf, value: sum}
    why: ptxas has the bug of toolkit-bugs/short-sum-as-condition.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {type: [int16_t, uint16_t], guarded: AddIf, value: sum}
    why: The driver's compiler has the bug of toolkit-bugs/short-sum-as-condition.
  - toolkit: ">=12.0, <=13.2"
    arch: sm_90
    params: {type: int16_t, guarded: DivideIf, value: magnitude}
    why: ptxas has the bug of toolkit-bugs/negated-short-widened.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {type: int16_t, guarded: DivideIf, value: magnitude}
    why: The driver's compiler has the bug of toolkit-bugs/negated-short-widened.
  - toolkit: ">=12.0, <=13.3"
    arch: sm_90
    params: {value: relu}
    why: ptxas has the bug of toolkit-bugs/relu-zero-as-condition.
  - driver: ">=580, <=595"
    arch: compute_90
    cc: "9.0"
    params: {value: relu}
    why: The driver's compiler has the bug of toolkit-bugs/relu-zero-as-condition.
  - toolkit: ">=12.8, <=13.3"
    arch: sm_90
    params: {type: [int16_t, uint16_t], value: least}
    why: ptxas has the bug of toolkit-bugs/short-min-as-condition.
  - driver: ">=580, <=595"
    arch: compute_*
    cc: "9.0"
    params: {type: [int16_t, uint16_t], value: least}
    why: The driver's compiler has the bug of toolkit-bugs/short-min-as-condition.
  - toolkit: ">=12.0, <=13.3"
    arch: sm_90
    params: {value: low-lane, guarded: AddIf}
    why: ptxas has the bug of toolkit-bugs/relu-zero-as-condition.
  - driver: ">=580, <=595"
    arch: compute_90
    cc: "9.0"
    params: {value: low-lane, guarded: AddIf}
    why: The driver's compiler has the bug of toolkit-bugs/relu-zero-as-condition.
  - toolkit: ">=12.0, <=13.3"
    arch: sm_90
    params: {type: [int16_t, uint16_t], value: low-lane}
    why: ptxas has the bug of toolkit-bugs/relu-zero-as-condition.
  - driver: ">=580, <=595"
    arch: compute_90
    cc: "9.0"
    params: {type: [int16_t, uint16_t], value: low-lane}
    why: The driver's compiler has the bug of toolkit-bugs/relu-zero-as-condition.
