#include "check.cuh"

// clang-format off
EACH_MODE(EXACT2, __fadd, float) EACH_MODE(EXACT2, __fsub, float) EACH_MODE(EXACT2, __fmul, float)
EACH_MODE(EXACT2, __fdiv, float)
EACH_MODE(EXACT1, __frcp, float) EACH_MODE(EXACT1, __fsqrt, float) EACH_MODE(EXACT1, __float2int, float)
EACH_MODE(EXACT1, __float2uint, float) EACH_MODE(EXACT1, __float2ll, float) EACH_MODE(EXACT1, __float2ull, float)
EACH_MODE(EXACT3, __fmaf, float) EACH_MODE(EXACT3, __fmaf_ieee, float)
EACH_MODE(EXACT2, __dadd, double) EACH_MODE(EXACT2, __dsub, double) EACH_MODE(EXACT2, __dmul, double)
EACH_MODE(EXACT2, __ddiv, double)
EACH_MODE(EXACT1, __drcp, double) EACH_MODE(EXACT1, __dsqrt, double) EACH_MODE(EXACT1, __double2int, double)
EACH_MODE(EXACT1, __double2uint, double) EACH_MODE(EXACT1, __double2ll, double)
EACH_MODE(EXACT1, __double2ull, double) EACH_MODE(EXACT1, __double2float, double)
EACH_MODE(EXACT3, __fma, double)
EACH_MODE(EXACT1, __int2float, int) EACH_MODE(EXACT1, __uint2float, int)
EACH_MODE(EXACT1, __ll2float, long long) EACH_MODE(EXACT1, __ull2float, long long)
EACH_MODE(EXACT1, __ll2double, long long) EACH_MODE(EXACT1, __ull2double, long long)
