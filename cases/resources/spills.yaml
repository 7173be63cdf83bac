description: A kernel held to 32 registers by -maxrregcount spills the rest and still computes the same.
tags: [resources, smoke]
flags: [-maxrregcount=32]
source: |
  #include "stir.hpp"
  __global__ void spill(const unsigned* in, unsigned* out, int rounds) {
    out[threadIdx.x] = stir(in + threadIdx.x, rounds);
  }
reference: {files: [stir.hpp]}
buffers:
  in: {type: unsigned, count: [96, 1024], random: bits}
  out: {type: unsigned, count: 1024}
launch: {kernel: spill, block: 1024, args: [in, out, 3]}
expect:
  out: {expr: "stir(&in[i], 3)"}
limits: {registers: 32}
