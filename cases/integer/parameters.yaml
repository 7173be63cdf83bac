description: Packed intrinsics on narrow parameters, which lie side by side and must be widened apart.
tags: [integer]
params:
  type: [uint8_t, int16_t, uint16_t]
  op: [vadd2, vsub2, vmaxs2, vminu2, vabsdiffs2, vaddus2, vadd4, vabsdiffu4]
  order, operands: [[forward, "A, B"], [backward, "B, A"]]
source: |
  #include "intrinsics.hpp"
  template <class T, class Formula>
  __global__ void apply_to_parameters(T a, T b, T c, uint32_t* out) {
    out[threadIdx.x] = Formula::of(uint32_t(a), uint32_t(b), uint32_t(c));
  }
reference: {files: [intrinsics.hpp]}
buffers:
  out: {type: uint32_t, count: 1}
launch: {kernel: "apply_to_parameters<$type, $op<$operands>>", args: [5, 19, 103, out]}
expect:
  out: {expr: "$op<$operands>::of(5u, 19u, 103u)"}
known:
  - toolkit: ">=12.0, <=13.3"
    arch: sm_90
    params: {type: uint16_t, op: [vadd2, vmaxs2]}
    why: ptxas has the bug of toolkit-bugs/packed-short-parameter.
  - driver: ">=580, <=595"
    arch: compute_90
    cc: "9.0"
    params: {type: uint16_t, op: [vadd2, vmaxs2]}
    why: The driver's compiler has the bug of toolkit-bugs/packed-short-parameter.
  - toolkit: ">=12.4, <=13.3"
    arch: sm_90
    params: {type: uint16_t, op: vaddus2}
    why: ptxas has the bug of toolkit-bugs/packed-short-parameter.
  - driver: ">=580, <=595"
    toolkit: ">=12.4"
    arch: compute_90
    cc: "9.0"
    params: {type: uint16_t, op: vaddus2}
    why: The driver's compiler has the bug of toolkit-bugs/packed-short-parameter.
  - toolkit: ">=12.4, <=13.3"
    arch: sm_90
    params: {type: uint16_t, op: [vsub2, vabsdiffs2], order: backward}
    why: ptxas has the bug of toolkit-bugs/packed-short-parameter.
  - driver: ">=580, <=595"
    toolkit: ">=12.4"
    arch: compute_90
    cc: "9.0"
    params: {type: uint16_t, op: [vsub2, vabsdiffs2], order: backward}
    why: The driver's compiler has the bug of toolkit-bugs/packed-short-parameter.
  - toolkit: ">=13.0, <=13.5"
    arch: sm_90
    params: {type: uint16_t, op: [vsub2, vabsdiffs2], order: forward}
    why: ptxas has the bug of toolkit-bugs/packed-short-parameter.
  - driver: ">=580, <=595"
    toolkit: ">=13.0"
    arch: compute_90
    cc: "9.0"
    params: {type: uint16_t, op: [vsub2, vabsdiffs2], order: forward}
    why: The driver's compiler has the bug of toolkit-bugs/packed-short-parameter.
