description: Floats become blocks of two halves and 32 bytes, exactly as on the CPU.
tags: [hardware]
files: [blocks.cu]
reference: {run: "quantise_on_cpu(x, blocks, 256)"}
buffers:
  x: {type: float, count: [256, 32], random: {normal: [0, 2]}}
  blocks: {count: 256, type: {scale: __half, largest: __half, values: {type: int8_t, count: 32}}}
launch: {kernel: quantise, grid: 256, block: 32, args: [x, blocks]}
