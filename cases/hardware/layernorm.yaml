description: A layer normalisation with three outputs, against the CPU version in its own file.
tags: [hardware]
files: [layernorm.cu]
reference: {run: "layernorm_cpu(out, mean, rstd, x, w, b, 8, 768)"}
buffers:
  x: {type: float, count: [8, 768], random: {normal: [1, 2]}}
  w: {type: float, count: 768, random: [0.5, 1.5]}
  b: {type: float, count: 768, random: [-1, 1]}
  out: {type: float, count: [8, 768]}
  mean: {type: float, count: 8}
  rstd: {type: float, count: 8}
launch: {kernel: layernorm, grid: 8, block: 32, args: [out, mean, rstd, x, w, b, 768]}
expect: {out: {abs: 1e-5}, mean: {rel: 1e-5}, rstd: {rel: 1e-5}}
