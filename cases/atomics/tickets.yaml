description: atomicAdd returns the old value, so each of 4096 threads draws a different ticket.
tags: [atomics, smoke]
source: |
  __global__ void draw(unsigned* next, unsigned* drawn) { drawn[atomicAdd(next, 1)] += 1; }
buffers:
  next: {type: unsigned, values: [0]}
  drawn: {type: unsigned, count: 4096, fill: 0}
launch: {kernel: draw, threads: 4096, block: 128, args: [next, drawn]}
expect:
  next: {values: [4096]}
  drawn: {fill: 1}
