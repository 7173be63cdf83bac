description: The magnitude of the least integer has its top bit set. The negation is unsigned, so it is defined.
tags: [toolkit-bugs, "shape:abs+widen", "shape:abs+select", "shape:abs+divide", "shape:distance+select"]
params:
  type, least: [[int, -2147483648], [long long, -9223372036854775808]]
  ptxas: [O3, O0]
flags: [-Xptxas, -$ptxas]
source: |
  #include <type_traits>
  template <class T>
  __global__ void is_huge(const T* x, int* out) {
    using Unsigned = std::make_unsigned_t<T>;
    const T v = x[threadIdx.x];
    const Unsigned magnitude = v < 0 ? Unsigned(0) - v : v;
    out[threadIdx.x] = magnitude >> (8 * sizeof(T) - 1) ? 11 : 22;
  }
buffers:
  x: {type: $type, values: [1, -1, $least]}
  out: {type: int, count: 3}
launch: {kernel: "is_huge<$type>", block: 3, args: [x, out]}
expect:
  out: {values: [22, 22, 11]}
known:
  - toolkit: ">=12.0, <=13.0"
    arch: sm_90
    params: {ptxas: O3}
    why: ptxas takes an absolute value to have its top bit clear, and deletes the test.
  - driver: "580"
    arch: compute_*
    cc: "9.0"
    params: {ptxas: O3}
    why: The driver's compiler has the same bug.
