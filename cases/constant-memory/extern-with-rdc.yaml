description: With relocatable device code, two files see one constant.
tags: [constant-memory]
flags: [-rdc=true]
files: [table.cu]
source: |
  extern __constant__ double table[4];
  __global__ void add_one(double* out) { out[threadIdx.x] = table[threadIdx.x] + 1; }
symbols:
  table: {type: double, values: [1, 2, 3, 4]}
buffers:
  copy: {type: double, count: 4}
  sum: {type: double, count: 4}
launch:
  - {kernel: copy_table, block: 4, args: [copy]}
  - {kernel: add_one, block: 4, args: [sum]}
expect:
  copy: {values: [1, 2, 3, 4]}
  sum: {values: [2, 3, 4, 5]}
