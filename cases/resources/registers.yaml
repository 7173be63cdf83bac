description: >-
  A kernel that wants over 64 registers runs in a small block. With launch bounds it spills, and runs in a block of
  1024. Both hold under -G.
tags: [resources]
params:
  kernel, block: [[unbounded, 256], [bounded, 1024]]
  build, flags: [[optimised, []], [debug, [-G]]]
files: [stir.cu]
flags: $flags
reference: {files: [stir.hpp]}
buffers:
  in: {type: unsigned, count: [96, 1024], random: bits}
  out: {type: unsigned, count: $block}
launch: {kernel: $kernel, block: $block, args: [in, out, 3]}
expect:
  out: {expr: "stir(&in[i], 3)"}
