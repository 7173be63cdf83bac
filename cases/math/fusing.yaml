description: nvcc rounds a * b + c once, unless --fmad=false makes it round twice.
tags: [math]
requires: {device: [GPU-*, MIG-*]}
params:
  fmad, exact: [["true", "std::fma(x[i], x[i + 1], x[i + 2])"], ["false", "x[i] * x[i + 1] + x[i + 2]"]]
  type: [float, double]
files: [flags.cu]
flags: [--fmad=$fmad]
buffers:
  x: {type: $type, count: 65536 + 2, random: [-2, 2]}
  out: {type: $type, count: 65536}
launch: {kernel: "multiply_add<$type>", threads: 65536, block: 256, args: [x, out]}
expect:
  out: {expr: $exact}
