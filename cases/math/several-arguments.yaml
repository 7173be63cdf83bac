description: Functions of two to four arguments stay within their documented error.
tags: [math]
params:
  fn, type, arity, exact, ulp:
    - [powf, float, 2, "powl(x[0], x[1])", 4]
    - [atan2f, float, 2, "atan2l(x[0], x[1])", 3]
    - [fminf, float, 2, "fminl(x[0], x[1])", 0]
    - [fmaxf, float, 2, "fmaxl(x[0], x[1])", 0]
    - [hypotf, float, 2, "exact::norm(x[0], x[1])", 3]
    - [rhypotf, float, 2, "1 / exact::norm(x[0], x[1])", 2]
    - [norm3df, float, 3, "exact::norm(x[0], x[1], x[2])", 3]
    - [rnorm3df, float, 3, "1 / exact::norm(x[0], x[1], x[2])", 2]
    - [norm4df, float, 4, "exact::norm(x[0], x[1], x[2], x[3])", 3]
    - [rnorm4df, float, 4, "1 / exact::norm(x[0], x[1], x[2], x[3])", 2]
    - [pow, double, 2, "powl(x[0], x[1])", 2]
    - [atan2, double, 2, "atan2l(x[0], x[1])", 2]
    - [fmin, double, 2, "fminl(x[0], x[1])", 0]
    - [fmax, double, 2, "fmaxl(x[0], x[1])", 0]
    - [hypot, double, 2, "exact::norm(x[0], x[1])", 2]
    - [rhypot, double, 2, "1 / exact::norm(x[0], x[1])", 1]
    - [norm3d, double, 3, "exact::norm(x[0], x[1], x[2])", 2]
    - [rnorm3d, double, 3, "1 / exact::norm(x[0], x[1], x[2])", 1]
    - [norm4d, double, 4, "exact::norm(x[0], x[1], x[2], x[3])", 2]
    - [rnorm4d, double, 4, "1 / exact::norm(x[0], x[1], x[2], x[3])", 1]
  inputs, count, values: [[any, 1048576, bits], [usual, 262144, [-10, 30]], [corner, 16384, edges]]
files: [functions.cu]
reference: {files: [exact.hpp]}
buffers:
  in: {type: $type, count: [$count, $arity], random: $values}
  out: {type: $type, count: $count}
launch: {kernel: apply_$fn, threads: $count, block: 256, args: [in, out]}
expect:
  out: {expr: "[x = &in[$arity * i]] { return $exact; }()", ulp: $ulp}
known:
  - toolkit: ">=12.0, <=13.5"
    params: {fn: hypot, inputs: corner}
    why: hypot overflows at DBL_MAX (toolkit-bugs/hypot-overflow).
