description: The driver's JIT, which allocates registers by itself, keeps within launch bounds too.
tags: [resources]
archs: [compute_75]
params:
  kernel, block: [[unbounded, 256], [bounded, 1024]]
files: [stir.cu]
reference: {files: [stir.hpp]}
buffers:
  in: {type: unsigned, count: [96, 1024], random: bits}
  out: {type: unsigned, count: $block}
launch: {kernel: $kernel, block: $block, args: [in, out, 3]}
expect:
  out: {expr: "stir(&in[i], 3)"}
