description: The tensor cores of compute capability 9.0 multiply tiles straight from shared memory.
tags: [hardware]
archs: [sm_90a]
files: [tiles.cu]
reference: {run: "product_on_cpu(a, b, c, 128, 32, 256)"}
buffers:
  a: {type: __half, count: [128, 256], random: {normal: [0, 1]}}
  b: {type: __half, count: [32, 256], random: {normal: [0, 1]}}
  c: {type: float, count: [128, 32]}
launch:
  kernel: wgmma_product
  grid: [4, 2]
  block: 128
  args: [{tensor_map: a, box: [64, 64], swizzle: 128}, {tensor_map: b, box: [8, 64], swizzle: 128}, c, 256]
expect: {c: {abs: 1e-3, nmse: 1e-11}}
