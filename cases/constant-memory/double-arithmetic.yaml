description: >-
  Arithmetic on doubles from constant memory is exact, whether each thread reads its own element or the address is
  uniform. The same through global memory is the control.
tags: [constant-memory]
params:
  op: [add, subtract, multiply, divide, fma, sqrt, to_float, to_integer]
  read, block: [[per_thread, 128], [uniform, 1], [global, 128]]
  inputs, values: [[plain, [1, 100]], [corner, edges], [any, bits]]
source: |
  #include "operations.hpp"
  __constant__ double a[2048], b[2048];
  __device__ double global_a[2048], global_b[2048];

  template <class Op> __global__ void per_thread(double* out) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = Op::of(a[i], b[i]);
  }
  template <class Op> __global__ void uniform(double* out) { out[blockIdx.x] = Op::of(a[blockIdx.x], b[blockIdx.x]); }
  template <class Op> __global__ void global(double* out) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = Op::of(global_a[i], global_b[i]);
  }
reference: {files: [operations.hpp]}
symbols:
  a: {type: double, count: 2048, random: $values}
  b: {type: double, count: 2048, random: $values}
  global_a: {type: double, count: 2048, expr: "a[i]"}
  global_b: {type: double, count: 2048, expr: "b[i]"}
buffers:
  out: {type: double, count: 2048}
launch: {kernel: "$read<op::$op>", threads: 2048, block: $block, args: [out]}
expect:
  out: {expr: "op::$op::of(a[i], b[i])"}
