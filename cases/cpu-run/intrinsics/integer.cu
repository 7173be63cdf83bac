#include "check.cuh"

// clang-format off
EXACT1(__popc, int) EXACT1(__clz, int) EXACT1(__ffs, int) EXACT1(__brev, int) EXACT1(__int_as_float, int)
EXACT1(__uint_as_float, int)
EXACT2(__mulhi, int) EXACT2(__umulhi, int) EXACT2(__mul24, int) EXACT2(__umul24, int) EXACT2(__hadd, int)
EXACT2(__rhadd, int) EXACT2(__uhadd, int) EXACT2(__urhadd, int) EXACT2(__hiloint2double, int) EXACT2(umin, int)
EXACT2(umax, int)
EXACT3(__sad, int) EXACT3(__usad, int) EXACT3(__byte_perm, int) EXACT3(__funnelshift_l, int)
EXACT3(__funnelshift_lc, int) EXACT3(__funnelshift_r, int) EXACT3(__funnelshift_rc, int)
EXACT1(__popcll, long long) EXACT1(__clzll, long long) EXACT1(__ffsll, long long) EXACT1(__brevll, long long)
EXACT1(__longlong_as_double, long long)
EXACT2(__mul64hi, long long) EXACT2(__umul64hi, long long) EXACT2(llmin, long long) EXACT2(llmax, long long)
EXACT2(ullmin, long long) EXACT2(ullmax, long long)

#define EITHER_SIGN(name) EXACT(name, int, both(name(a, b, c), name(unsigned(a), unsigned(b), unsigned(c))))
EITHER_SIGN(__dp4a) EITHER_SIGN(__dp2a_lo) EITHER_SIGN(__dp2a_hi)

#define MIXED(name) EXACT(name, long long, both(both(name(a, b), name(a, Bits(b))), name(int(a), unsigned(b))))
MIXED(min) MIXED(max)

EXACT(__float_as_int, int, __float_as_int(__int_as_float(a)))
EXACT(__float_as_uint, int, __float_as_uint(__int_as_float(a)))
EXACT(__double_as_longlong, long long, __double_as_longlong(__longlong_as_double(a)))
EXACT(__double2hiint, long long, __double2hiint(__longlong_as_double(a)))
EXACT(__double2loint, long long, __double2loint(__longlong_as_double(a)))
