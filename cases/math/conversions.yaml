description: Conversions to half, bfloat16 and fp8 round once, to nearest even, and fp8 saturates. Those back are exact.
tags: [math]
params:
  conversion, from, to, limit:
    - [float_to_half, float, __half, INFINITY]
    - [double_to_half, double, __half, INFINITY]
    - [float_to_bfloat16, float, __nv_bfloat16, INFINITY]
    - [double_to_bfloat16, double, __nv_bfloat16, INFINITY]
    - [float_to_e4m3, float, __nv_fp8_e4m3, 448]
    - [double_to_e4m3, double, __nv_fp8_e4m3, 448]
    - [half_to_e4m3, __half, __nv_fp8_e4m3, 448]
    - [float_to_e5m2, float, __nv_fp8_e5m2, 57344]
    - [double_to_e5m2, double, __nv_fp8_e5m2, 57344]
    - [half_to_float, __half, float, INFINITY]
    - [bfloat16_to_float, __nv_bfloat16, float, INFINITY]
    - [e4m3_to_float, __nv_fp8_e4m3, float, INFINITY]
    - [e5m2_to_float, __nv_fp8_e5m2, float, INFINITY]
source: |
  #include <cuda_fp8.h>
  template <class From, class To>
  __global__ void convert(const From* x, To* out) {
    const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = To(x[i]);
  }
buffers:
  any: {type: $from, count: 1048576, random: bits}
  corner: {type: $from, count: 256, random: edges}
  of_any: {type: $to, count: 1048576}
  of_corner: {type: $to, count: 256}
launch:
  - {kernel: "convert<$from, $to>", threads: 1048576, block: 256, args: [any, of_any]}
  - {kernel: "convert<$from, $to>", block: 256, args: [corner, of_corner]}
expect:
  of_any: {expr: "std::clamp<double>(any[i], -$limit, $limit)"}
  of_corner: {expr: "std::clamp<double>(corner[i], -$limit, $limit)"}
