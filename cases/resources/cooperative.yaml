description: In a cooperative launch with a block on every multiprocessor, a grid-wide barrier orders all writes.
tags: [resources]
files: [grid-sync.cu]
buffers:
  in: {type: int, count: 100000, random: [-1000000, 1000000]}
  staged: {type: int, count: 100000}
  out: {type: int, count: 100000}
launch: {kernel: reverse, grid: sm_count, block: 128, cooperative: true, args: [in, staged, out, 100000]}
expect:
  staged: {expr: "in[i] + 1"}
  out: {expr: "in[99999 - i] + 1"}
