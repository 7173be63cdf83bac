// The checks of a 16-bit floating type. Its file defines One, Two, and NAMED, which puts the type's word in a name.
#include "check.cuh"

__device__ inline Bits bits_of(One value) { return bits_of(float(value)); }
__device__ inline Bits bits_of(Two value) { return bits_of(value.x) << 32 | bits_of(value.y); }

// clang-format off
EXACT1(__hneg, One) EXACT1(__habs, One) EXACT1(hceil, One) EXACT1(hfloor, One) EXACT1(htrunc, One)
EXACT1(hrint, One) EXACT1(__hisnan, One) EXACT1(__hisinf, One)
EXACT2(__hadd, One) EXACT2(__hsub, One) EXACT2(__hmul, One) EXACT2(__hadd_rn, One) EXACT2(__hsub_rn, One)
EXACT2(__hmul_rn, One) EXACT2(__hadd_sat, One) EXACT2(__hsub_sat, One) EXACT2(__hmul_sat, One) EXACT2(__hmin, One)
EXACT2(__hmax, One) EXACT2(__hmin_nan, One) EXACT2(__hmax_nan, One) EXACT2(__heq, One) EXACT2(__hequ, One)
EXACT2(__hne, One) EXACT2(__hneu, One) EXACT2(__hlt, One) EXACT2(__hltu, One) EXACT2(__hle, One) EXACT2(__hleu, One)
EXACT2(__hgt, One) EXACT2(__hgtu, One) EXACT2(__hge, One) EXACT2(__hgeu, One)
EXACT3(__hfma, One) EXACT3(__hfma_sat, One) EXACT3(__hfma_relu, One)
EXACT1(__hneg2, Two) EXACT1(__habs2, Two) EXACT1(h2ceil, Two) EXACT1(h2floor, Two) EXACT1(h2trunc, Two)
EXACT1(h2rint, Two) EXACT1(__hisnan2, Two) EXACT1(__low2float, Two) EXACT1(__high2float, Two)
EXACT1(__lowhigh2highlow, Two)
EXACT2(__hadd2, Two) EXACT2(__hsub2, Two) EXACT2(__hmul2, Two) EXACT2(__hadd2_rn, Two) EXACT2(__hsub2_rn, Two)
EXACT2(__hmul2_rn, Two) EXACT2(__hadd2_sat, Two) EXACT2(__hsub2_sat, Two) EXACT2(__hmul2_sat, Two)
EXACT2(__hmin2, Two) EXACT2(__hmax2, Two) EXACT2(__hmin2_nan, Two) EXACT2(__hmax2_nan, Two) EXACT2(__heq2, Two)
EXACT2(__hbeq2, Two) EXACT2(__heq2_mask, Two) EXACT2(__hequ2, Two) EXACT2(__hbequ2, Two) EXACT2(__hequ2_mask, Two)
EXACT2(__hne2, Two) EXACT2(__hbne2, Two) EXACT2(__hne2_mask, Two) EXACT2(__hneu2, Two) EXACT2(__hbneu2, Two)
EXACT2(__hneu2_mask, Two) EXACT2(__hlt2, Two) EXACT2(__hblt2, Two) EXACT2(__hlt2_mask, Two) EXACT2(__hltu2, Two)
EXACT2(__hbltu2, Two) EXACT2(__hltu2_mask, Two) EXACT2(__hle2, Two) EXACT2(__hble2, Two) EXACT2(__hle2_mask, Two)
EXACT2(__hleu2, Two) EXACT2(__hbleu2, Two) EXACT2(__hleu2_mask, Two) EXACT2(__hgt2, Two) EXACT2(__hbgt2, Two)
EXACT2(__hgt2_mask, Two) EXACT2(__hgtu2, Two) EXACT2(__hbgtu2, Two) EXACT2(__hgtu2_mask, Two) EXACT2(__hge2, Two)
EXACT2(__hbge2, Two) EXACT2(__hge2_mask, Two) EXACT2(__hgeu2, Two) EXACT2(__hbgeu2, Two) EXACT2(__hgeu2_mask, Two)
EXACT3(__hfma2, Two) EXACT3(__hfma2_sat, Two) EXACT3(__hfma2_relu, Two)

template <class T>
__device__ Bits operators(T a, T b, T c) {
  c -= a;
  return both(both(both(a + b, a - b), both(a * b, -c)), (a == b) + 2 * (a != b) + 4 * (a < b) + 8 * (a >= b));
}
EXACT(operators, One, operators(a, b, c)) EXACT(operators2, Two, operators(a, b, c))

EXACT(as_bits, short, both(NAMED(__, _as_short)(NAMED(__short_as_, )(a)), NAMED(__, _as_ushort)(NAMED(__ushort_as_, )(b))))
EXACT(from_float, float, both(both(NAMED(__float2, )(a), One(b)), both(NAMED(__float2, 2_rn)(c), NAMED(__floats2, 2_rn)(a, b))))
EXACT(from_float2, float, NAMED(__float22, 2_rn)(make_float2(a, b)))
EXACT(from_double, double, NAMED(__double2, )(a))
EXACT(to_float, Two, both(NAMED(__, 2float)(a.x), both(NAMED(__, 22float2)(b).x, NAMED(__, 22float2)(b).y)))
EXACT(to_pair, One, both(both(NAMED(make_, 2)(a, b), NAMED(__halves2, 2)(b, c)), DOUBLED(a)))
EXACT(low_half, Two, both(both(NAMED(__low2, )(a), NAMED(__low2, 2)(b)), NAMED(__lows2, 2)(a, c)))
EXACT(high_half, Two, both(both(NAMED(__high2, )(a), NAMED(__high2, 2)(b)), NAMED(__highs2, 2)(a, c)))

#define TO_MODE(name, mode, In) EXACT(from_##name##mode, In, NAMED(__##name##2, mode)(a))
#define FROM_MODE(name, mode, In) EXACT(to_##name##mode, In, NAMED(__, 2##name##mode)(a))
#define MODES(check, name, In) check(name, _rn, In) check(name, _rz, In) check(name, _ru, In) check(name, _rd, In)
#define CONVERSIONS(name, Integer) MODES(TO_MODE, name, Integer) MODES(FROM_MODE, name, One)
MODES(TO_MODE, float, float)
CONVERSIONS(short, short) CONVERSIONS(ushort, short) CONVERSIONS(int, int) CONVERSIONS(uint, int)
CONVERSIONS(ll, long long) CONVERSIONS(ull, long long)

#define NEAR(single, pair, ...) KERNEL(single, One, One, single(__VA_ARGS__)) KERNEL(pair, Two, Two, pair(__VA_ARGS__))
NEAR(__hdiv, __h2div, a, b)
NEAR(hrcp, h2rcp, a) NEAR(hsqrt, h2sqrt, a) NEAR(hrsqrt, h2rsqrt, a) NEAR(hexp, h2exp, a) NEAR(hexp2, h2exp2, a)
NEAR(hexp10, h2exp10, a) NEAR(hlog, h2log, a) NEAR(hlog2, h2log2, a) NEAR(hlog10, h2log10, a) NEAR(hsin, h2sin, a)
NEAR(hcos, h2cos, a)
