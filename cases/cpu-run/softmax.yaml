description: A softmax over rows, from a file that also holds its host program, matches its own source on the CPU.
tags: [cpu-run]
files: [softmax.cu]
params:
  columns: [1, 1000]
buffers:
  x: {type: float, count: [37, $columns], random: [-20, 20]}
  y: {type: float, count: [37, $columns]}
launch: {kernel: softmax, grid: 37, block: 128, args: [x, y, $columns]}
expect:
  y: {ulp: 8}
