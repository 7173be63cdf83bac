// The exactly rounded operations on half, bfloat16 and fp8.
#include "hunt/scalar/operation_table.hpp"

// The entries are ordinary CUDA C++, with its implicit conversions.
#pragma GCC diagnostic ignored "-Wconversion"

namespace warpcheck {
namespace {

// As with floats, nothing here can be fused, and nothing shows the bits of a NaN or which of two zeros is the smaller.
template <class T>
void add_narrow_arithmetic(OperationTable& table) {
  WARPCHECK_EXPRESSION("half-sign", T, __hneg(a));
  WARPCHECK_EXPRESSION("half-sign", T, __habs(a));
  WARPCHECK_EXPRESSION("half-add", T, __hadd_rn(a, b));
  WARPCHECK_EXPRESSION("half-add", T, __hsub_rn(a, b));
  WARPCHECK_EXPRESSION("half-multiply", T, __hmul_rn(a, b));
  WARPCHECK_EXPRESSION("half-multiply", T, __hfma(a, b, c));
  WARPCHECK_EXPRESSION("half-select", T, __hlt(a, b) ? c : a);
  WARPCHECK_EXPRESSION("half-select", T, __hadd_rn(__hmin(a, b), T(0.f)));
  WARPCHECK_EXPRESSION("half-select", T, __hadd_rn(__hmax_nan(a, b), T(0.f)));
  WARPCHECK_YIELDING("half-select", int32_t, T, __hgeu(a, b));
  WARPCHECK_YIELDING("half-select", int32_t, T, __heq(a, b));
  WARPCHECK_EXPRESSION("half-convert", T, hfloor(a));
  WARPCHECK_EXPRESSION("half-convert", T, hrint(a));
  WARPCHECK_YIELDING("half-convert", float, T, float(a));
  WARPCHECK_EXPRESSION("half-fp8", T, T(float(__nv_fp8_e4m3(a))));
  WARPCHECK_EXPRESSION("half-fp8", T, T(float(__nv_fp8_e5m2(a))));
}

#define WARPCHECK_NARROW_TYPE(T, Pair, name)                                           \
  add_narrow_arithmetic<T>(table);                                                     \
  WARPCHECK_EXPRESSION("half-pair", T, __hadd2_rn(Pair(a, b), Pair(c, a)).x);          \
  WARPCHECK_EXPRESSION("half-pair", T, __hmul2_rn(Pair(a, b), Pair(b, c)).y);          \
  WARPCHECK_EXPRESSION("half-pair", T, __hfma2(Pair(a, a), Pair(c, b), Pair(b, c)).y); \
  WARPCHECK_YIELDING("half-pair", uint32_t, T, __hlt2_mask(Pair(a, b), Pair(b, c)));   \
  WARPCHECK_YIELDING("half-convert", T, float, __float2##name##_rn(a));                \
  WARPCHECK_YIELDING("half-convert", T, float, __float2##name##_rz(a));                \
  WARPCHECK_YIELDING("half-convert", T, float, __float2##name##_ru(a));                \
  WARPCHECK_YIELDING("half-convert", T, int16_t, __short2##name##_rn(a));              \
  WARPCHECK_YIELDING("half-convert", T, uint32_t, __uint2##name##_rd(a));              \
  WARPCHECK_YIELDING("half-convert", int32_t, T, __hisnan(a) ? 0 : __##name##2int_rn(a))

}  // namespace

void add_narrow_floats(OperationTable& table) {
  WARPCHECK_NARROW_TYPE(__half, __half2, half);
  WARPCHECK_NARROW_TYPE(__nv_bfloat16, __nv_bfloat162, bfloat16);
  WARPCHECK_EXPRESSION("half-fp8", float, float(__nv_fp8_e4m3(a)));
  WARPCHECK_EXPRESSION("half-fp8", float, float(__nv_fp8_e5m2(a)));
}

}  // namespace warpcheck
