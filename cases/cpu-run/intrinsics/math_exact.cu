#include "check.cuh"

// clang-format off
#define BOTH_TYPES(check, name) check(name##f, float) check(name, double)
#define SCALED(name, T) EXACT(name, T, name(a, int(bits_of(b) % 600) - 300))
// C leaves the result open where it does not fit the integer.
#define TO_INTEGER(name, T) EXACT(name, T, fabs(a) < 1e18 ? name(a) : 0)
#define SIGNED(name, T) EXACT(name, T, b == b ? name(a, b) : 0)
#define SPLIT(name, T) EXACT(name, T, [=] { T whole; const T part = name(a, &whole); return both(part, whole); }())
#define EXPONENT(name, T) EXACT(name, T, [=] { int e; const T m = name(a, &e); return both(m, isfinite(a) ? e : 0); }())
#define QUOTIENT(name, T) EXACT(name, T, [=] { int q; const T r = name(a, b, &q); return both(r, r == r ? q % 8 : 0); }())

BOTH_TYPES(EXACT1, sqrt) BOTH_TYPES(EXACT1, fabs) BOTH_TYPES(EXACT1, ceil) BOTH_TYPES(EXACT1, floor)
BOTH_TYPES(EXACT1, trunc) BOTH_TYPES(EXACT1, round) BOTH_TYPES(EXACT1, nearbyint) BOTH_TYPES(EXACT1, rint)
BOTH_TYPES(EXACT1, logb) BOTH_TYPES(EXACT1, ilogb) BOTH_TYPES(EXACT2, fmod) BOTH_TYPES(EXACT2, remainder)
BOTH_TYPES(EXACT2, fmin) BOTH_TYPES(EXACT2, fmax) BOTH_TYPES(EXACT2, fdim) BOTH_TYPES(EXACT2, nextafter)
BOTH_TYPES(EXACT3, fma) BOTH_TYPES(SCALED, ldexp) BOTH_TYPES(SCALED, scalbn) BOTH_TYPES(SCALED, scalbln)
BOTH_TYPES(TO_INTEGER, lrint) BOTH_TYPES(TO_INTEGER, llrint) BOTH_TYPES(TO_INTEGER, lround)
BOTH_TYPES(TO_INTEGER, llround) BOTH_TYPES(SIGNED, copysign) BOTH_TYPES(SPLIT, modf) BOTH_TYPES(EXPONENT, frexp)
BOTH_TYPES(QUOTIENT, remquo)

EXACT1(__saturatef, float) EXACT1(__frsqrt_rn, float) EXACT2(fdividef, float)
EXACT1(__int2double_rn, int) EXACT1(__uint2double_rn, unsigned)
EXACT(classes, float, isnan(a) + 2 * isinf(a) + 4 * isfinite(a) + 8 * (a == a && signbit(a)))
EXACT(overloads, float, both(both(abs(a), sqrt(b)), both(min(a, b), max(a, double(c)))))
