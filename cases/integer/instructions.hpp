// Single PTX instructions, and the intrinsics that have one input or several results, as formulas.
#pragma once

#include "intrinsics.hpp"

#ifdef __CUDACC__
#define INSTRUCTION(name, text, ...) \
  TERNARY(name, [=] { T r; asm(text : "=r"(r) : "r"(x), "r"(y), "r"(z)); return r; }())
#define CHOICE(name, Lane, Extreme) \
  TERNARY(name, [=] { bool high, low; const uint32_t r = __##name(x, y, &high, &low); return r + 2 * high + low; }())
TERNARY(vneg2, __vneg2(x));
TERNARY(vabs2, __vabs2(x));
#else
#define INSTRUCTION(name, text, ...) TERNARY(name, __VA_ARGS__)
#define CHOICE(name, Lane, Extreme)                                \
  TERNARY(name, [=] {                                              \
    const uint32_t r = each_lane<Lane, Extreme<A, B>>(x, y, 0);    \
    return r + 2 * ((r ^ x) >> 16 == 0) + ((r ^ x) << 16 == 0);    \
  }())
TERNARY(vneg2, each_lane<int16_t, Neg<A>>(x, 0, 0));
TERNARY(vabs2, each_lane<int16_t, Abs<A>>(x, 0, 0));
#endif

CHOICE(vibmin_s16x2, int16_t, Min);
CHOICE(vibmax_u16x2, uint16_t, Max);
INSTRUCTION(lop3, "lop3.b32 %0, %1, %2, %3, 0xca;", (x & y) | (~x & z));
INSTRUCTION(cvt_sat, "cvt.sat.s8.s32 %0, %1;", x < -128 ? -128 : x > 127 ? 127 : x);
INSTRUCTION(cvt_sat_u32, "cvt.sat.s8.u32 %0, %1;", std::min<uint32_t>(x, 127));
INSTRUCTION(add_sat, "add.sat.s32 %0, %1, %2;", std::clamp<int64_t>(int64_t{x} + y, INT32_MIN, INT32_MAX));
INSTRUCTION(sub_sat, "sub.sat.s32 %0, %2, %1;", std::clamp<int64_t>(int64_t{y} - x, INT32_MIN, INT32_MAX));
INSTRUCTION(cnot, "cnot.b32 %0, %1;", x == 0);
INSTRUCTION(bfe, "bfe.s32 %0, %1, 5, 11;", T(uint32_t(x) << 16) >> 21);
INSTRUCTION(bfe_cvt_sat, "bfe.s32 %0, %1, 24, 8; cvt.sat.s8.u32 %0, %0;", std::min<uint32_t>(x >> 24, 127));
INSTRUCTION(slct_by_first, "slct.s32.s32 %0, %2, %3, %1;", x >= 0 ? y : z);
INSTRUCTION(slct, "slct.s32.s32 %0, %1, %2, %3;", z >= 0 ? x : y);
INSTRUCTION(set, "set.lt.s32.s32 %0, %1, %2;", x < y ? -1 : 0);

// These say what becomes of the result.
UNARY(Whole, x);
UNARY(Mixed, x ^ a);
UNARY(IsOne, int64_t{x} == 1);
