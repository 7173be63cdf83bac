#include <cuda_fp8.h>

#include "check.cuh"

// clang-format off
#define CONVERSIONS(format) \
  EXACT(from_float_##format, float, float(__nv_fp8_##format(a))) \
  EXACT(from_double_##format, double, double(__nv_fp8_##format(a))) \
  EXACT(from_half_##format, __half, float(__half(__nv_fp8_##format(a))))
CONVERSIONS(e4m3) CONVERSIONS(e5m2)
