description: An idiom with an operand that the optimiser finds to be 0 only late.
tags: [integer]
params:
  type: [uint16_t, uint32_t, uint64_t]
  idiom: [SaturatingSum, SaturatingDifference, Carry, Distance, Rotation, Quotient]
source: |
  #include "late-zero.hpp"
reference: {files: [late-zero.hpp]}
buffers:
  a: {type: $type, count: 5120, expr: "operand<$type>(0, i)"}
  b: {type: $type, count: 5120, expr: "operand<$type>(1, i)"}
  c: {type: $type, count: 5120, expr: "operand<$type>(2, i)"}
  out: {type: $type, count: 5120}
launch: {kernel: "apply<$type, $idiom, $type>", threads: 5120, block: 256, args: [a, b, c, out]}
expect:
  out: {expr: "$idiom::of(a[i], b[i], c[i])"}
known:
  - toolkit: ">=12.0, <=13.5"
    params: {type: [uint32_t, uint64_t], idiom: SaturatingSum}
    why: The NVVM optimiser has the bug of toolkit-bugs/saturating-sum-of-zero.
