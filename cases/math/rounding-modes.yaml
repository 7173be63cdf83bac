description: Each rounding-mode intrinsic gives what the CPU gives in that mode, bit for bit.
tags: [math]
params:
  fn, op, type, result:
    - [fadd, add, float, float]
    - [fsub, sub, float, float]
    - [fmul, mul, float, float]
    - [fdiv, div, float, float]
    - [frcp, rcp, float, float]
    - [fsqrt, sqrt, float, float]
    - [fmaf, fma, float, float]
    - [dadd, add, double, double]
    - [dsub, sub, double, double]
    - [dmul, mul, double, double]
    - [ddiv, div, double, double]
    - [drcp, rcp, double, double]
    - [dsqrt, sqrt, double, double]
    - [fma, fma, double, double]
    - [double2float, same, double, float]
  mode, host_mode: [[rn, FE_TONEAREST], [rz, FE_TOWARDZERO], [ru, FE_UPWARD], [rd, FE_DOWNWARD]]
files: [rounding-modes.cu]
reference: {files: [exact.hpp, ieee.hpp]}
buffers:
  any: {type: $type, count: 1048576 + 2, random: bits}
  corner: {type: $type, count: 65536 + 2, random: edges}
  of_any: {type: $result, count: 1048576}
  of_corner: {type: $result, count: 65536}
launch:
  - {kernel: "${fn}_$mode", threads: 1048576, block: 256, args: [any, of_any]}
  - {kernel: "${fn}_$mode", threads: 65536, block: 256, args: [corner, of_corner]}
expect:
  of_any: {expr: "exact::rounded<$result>($host_mode, ieee::$op::of<$type>, &any[i])"}
  of_corner: {expr: "exact::rounded<$result>($host_mode, ieee::$op::of<$type>, &corner[i])"}
