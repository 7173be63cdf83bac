description: >-
  Functions whose bound is documented for a range only keep it there. fast_NAME is the intrinsic __NAME; jn has order
  128 and yn order 8.
tags: [math]
params:
  fn, kernel, type, exact, low, high, ulp, abs:
    - [jnf, jnf, float, "jnl(128, x[i])", -1000, 1000, 0, 2.2e-6]
    - [jn, jn, double, "jnl(128, x[i])", -1000, 1000, 0, 5e-12]
    - [ynf_near, ynf, float, "ynl(8, x[i])", 0, 8, 22, 0]
    - [ynf, ynf, float, "ynl(8, x[i])", 8, 1000, 0, 2.2e-6]
    - [yn, yn, double, "ynl(8, x[i])", 12, 1000, 0, 5e-12]
    # The absolute bounds are 2^-21.41, 2^-22, 2^-24 and 2^-21.19.
    - [fast_logf_near_1, fast_logf, float, "logl(x[i])", 0.5, 2, 0, 3.589e-7]
    - [fast_log2f_near_1, fast_log2f, float, "log2l(x[i])", 0.5, 2, 0, 2.3842e-7]
    - [fast_log10f_near_1, fast_log10f, float, "log10l(x[i])", 0.5, 2, 0, 5.9605e-8]
    - [fast_logf, fast_logf, float, "logl(x[i])", 2, 10000, 3, 0]
    - [fast_log2f, fast_log2f, float, "log2l(x[i])", 2, 10000, 2, 0]
    - [fast_log10f, fast_log10f, float, "log10l(x[i])", 2, 10000, 3, 0]
    - [fast_sinf, fast_sinf, float, "sinl(x[i])", -3.1415925, 3.1415925, 0, 3.589e-7]
    - [fast_cosf, fast_cosf, float, "cosl(x[i])", -3.1415925, 3.1415925, 0, 4.18e-7]
    - [fast_sincosf_sin, fast_sincosf_sin, float, "sinl(x[i])", -3.1415925, 3.1415925, 0, 3.589e-7]
    - [fast_sincosf_cos, fast_sincosf_cos, float, "cosl(x[i])", -3.1415925, 3.1415925, 0, 4.18e-7]
    - [fast_fdividef, fast_fdividef, float, "(double)x[2 * i] / x[2 * i + 1]", -1000, 1000, 2, 0]
    - [frsqrt_rn, frsqrt_rn, float, "1 / sqrtl(x[i])", 0, 4, 0, 0]
files: [functions.cu]
buffers:
  x: {type: $type, count: 2 * 1048576, random: [$low, $high]}
  y: {type: $type, count: 1048576}
launch: {kernel: apply_$kernel, threads: 1048576, block: 256, args: [x, y]}
expect:
  y: {expr: $exact, ulp: $ulp, abs: $abs}
