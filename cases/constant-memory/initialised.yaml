description: Constants keep their initialisers, and elements without one are zero.
tags: [constant-memory, smoke]
source: |
  __constant__ double table[6] = {0.1, -0.0, 0x1p-1074, 1.7976931348623157e308};
  __constant__ double offset = 0.5;
  __global__ void read(double* copy, double* sum) {
    copy[threadIdx.x] = table[threadIdx.x];
    sum[threadIdx.x] = table[0] + offset * threadIdx.x;
  }
buffers:
  copy: {type: double, count: 6}
  sum: {type: double, count: 6}
launch: {kernel: read, block: 6, args: [copy, sum]}
expect:
  copy: {values: [0.1, -0.0, 0x1p-1074, 1.7976931348623157e308, 0, 0]}
  sum: {expr: "0.1 + 0.5 * i"}
