description: A conditional between a value and a constant looks like a minimum or a maximum, but differs for NaN and for zeros.
tags: [math]
params:
  type: [float, double]
  test, sign: [[less, "<"], [at_least, ">="], [greater, ">"]]
  constant: [0, 1]
source: |
  template <class T, int constant>
  __global__ void less(const T* x, T* y) { y[threadIdx.x] = x[threadIdx.x] < constant ? x[threadIdx.x] : constant; }
  template <class T, int constant>
  __global__ void at_least(const T* x, T* y) { y[threadIdx.x] = x[threadIdx.x] >= constant ? x[threadIdx.x] : constant; }
  template <class T, int constant>
  __global__ void greater(const T* x, T* y) { y[threadIdx.x] = x[threadIdx.x] > constant ? x[threadIdx.x] : constant; }
buffers:
  x: {type: $type, count: 32, random: edges}
  y: {type: $type, count: 32}
launch: {kernel: "$test<$type, $constant>", block: 32, args: [x, y]}
expect:
  y: {expr: "x[i] $sign $constant ? x[i] : $constant"}
known:
  - toolkit: ">=12.0, <=13.5"
    params: {test: less, constant: 0}
    why: The conditional becomes a minimum (toolkit-bugs/select-negative-zero).
