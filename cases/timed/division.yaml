description: A chain of 64-bit divisions, each of which the compiler expands into a routine.
tags: timed
timed: true
source: |
  #include <cstdint>
  __global__ void divide(const uint64_t* x, uint64_t* y) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    uint64_t value = x[i];
    for (int step = 0; step < 32; ++step) value = ~(value / (x[i] % 1000 + 3 + step));
    y[i] = value;
  }
buffers:
  x: {type: uint64_t, count: 262144, random: bits}
  y: {type: uint64_t, count: 262144}
launch: {kernel: divide, threads: 262144, block: 256, args: [x, y]}
