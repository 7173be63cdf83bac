description: --use_fast_math loosens float operations to their documented bounds, and leaves double ones alone.
tags: [math]
params:
  fn, kernel, type, exact, ulp, abs:
    - [float_divide, divide, float, "x[i] / x[i + 1]", 2, 0]
    - [float_reciprocal, reciprocal, float, "1 / x[i]", 1, 0]
    - [float_sqrt, square_root, float, "sqrtf(x[i])", 1, 0]
    - [float_sin, sine, float, "sinl(x[i])", 0, 3.589e-7]
    - [double_divide, divide, double, "x[i] / x[i + 1]", 0, 0]
    - [double_sqrt, square_root, double, "sqrt(x[i])", 0, 0]
    - [double_sin, sine, double, "sinl(x[i])", 2, 0]
files: [flags.cu]
flags: [--use_fast_math]
buffers:
  x: {type: $type, count: 1048576 + 1, random: [-3.1415925, 3.1415925]}
  out: {type: $type, count: 1048576}
launch: {kernel: "$kernel<$type>", threads: 1048576, block: 256, args: [x, out]}
expect:
  out: {expr: $exact, ulp: $ulp, abs: $abs}
