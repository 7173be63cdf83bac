// The 8-bit floating types have conversions, and no arithmetic.
#pragma once

#include "cuda_bf16.h"

using __nv_fp8_storage_t = unsigned char;

#define WARPCHECK_FP8(Name, Small)                                                   \
  struct Name {                                                                      \
    __nv_fp8_storage_t __x;                                                          \
    Name() = default;                                                                \
    template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0> \
    explicit Name(Number value) : __x(Small(value).bits) {}                          \
    explicit Name(__half value) : Name(float(value)) {}                              \
    explicit Name(__nv_bfloat16 value) : Name(float(value)) {}                       \
    explicit operator float() const { return Small::from_bits(__x); }                \
    explicit operator double() const { return float(*this); }                        \
    explicit operator __half() const { return float(*this); }                        \
    explicit operator __nv_bfloat16() const { return float(*this); }                 \
  };

WARPCHECK_FP8(__nv_fp8_e4m3, warpcheck::Fp8E4m3)
WARPCHECK_FP8(__nv_fp8_e5m2, warpcheck::Fp8E5m2)
#undef WARPCHECK_FP8
