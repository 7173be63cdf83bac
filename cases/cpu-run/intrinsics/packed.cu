#include "check.cuh"

// clang-format off
#define UNARY(name) EXACT1(name##2, unsigned) EXACT1(name##4, unsigned)
#define BINARY(name) EXACT2(name##2, unsigned) EXACT2(name##4, unsigned)
UNARY(__vabs) UNARY(__vabsss) UNARY(__vneg) UNARY(__vnegss)
BINARY(__vadd) BINARY(__vaddss) BINARY(__vaddus) BINARY(__vsub) BINARY(__vsubss) BINARY(__vsubus) BINARY(__vhaddu)
BINARY(__vseteq) BINARY(__vsetne) BINARY(__vcmpeq) BINARY(__vcmpne) BINARY(__vavgs) BINARY(__vavgu)
BINARY(__vabsdiffs) BINARY(__vabsdiffu) BINARY(__vsads) BINARY(__vsadu) BINARY(__vmins) BINARY(__vminu)
BINARY(__vmaxs) BINARY(__vmaxu) BINARY(__vsetlts) BINARY(__vsetltu) BINARY(__vsetles) BINARY(__vsetleu)
BINARY(__vsetgts) BINARY(__vsetgtu) BINARY(__vsetges) BINARY(__vsetgeu) BINARY(__vcmplts) BINARY(__vcmpltu)
BINARY(__vcmples) BINARY(__vcmpleu) BINARY(__vcmpgts) BINARY(__vcmpgtu) BINARY(__vcmpges) BINARY(__vcmpgeu)

EXACT2(__vimin_s32_relu, unsigned) EXACT2(__vimin_s16x2_relu, unsigned) EXACT2(__vimax_s32_relu, unsigned)
EXACT2(__vimax_s16x2_relu, unsigned) EXACT3(__vimin3_s32, unsigned) EXACT3(__vimin3_u32, unsigned)
EXACT3(__vimin3_s16x2, unsigned) EXACT3(__vimin3_u16x2, unsigned) EXACT3(__vimin3_s32_relu, unsigned)
EXACT3(__vimin3_s16x2_relu, unsigned) EXACT3(__vimax3_s32, unsigned) EXACT3(__vimax3_u32, unsigned)
EXACT3(__vimax3_s16x2, unsigned) EXACT3(__vimax3_u16x2, unsigned) EXACT3(__vimax3_s32_relu, unsigned)
EXACT3(__vimax3_s16x2_relu, unsigned) EXACT3(__viaddmin_s32, unsigned) EXACT3(__viaddmin_u32, unsigned)
EXACT3(__viaddmin_s16x2, unsigned) EXACT3(__viaddmin_u16x2, unsigned) EXACT3(__viaddmin_s32_relu, unsigned)
EXACT3(__viaddmin_s16x2_relu, unsigned) EXACT3(__viaddmax_s32, unsigned) EXACT3(__viaddmax_u32, unsigned)
EXACT3(__viaddmax_s16x2, unsigned) EXACT3(__viaddmax_u16x2, unsigned) EXACT3(__viaddmax_s32_relu, unsigned)
EXACT3(__viaddmax_s16x2_relu, unsigned)

#define CHOICE(name, ...) \
  EXACT(name, unsigned, [=] { bool first[2] = {}; const auto chosen = name(a, b, __VA_ARGS__); return both(chosen, first[0] + 2 * first[1]); }())
CHOICE(__vibmin_s32, first) CHOICE(__vibmin_u32, first) CHOICE(__vibmin_s16x2, first, first + 1)
CHOICE(__vibmin_u16x2, first, first + 1) CHOICE(__vibmax_s32, first) CHOICE(__vibmax_u32, first)
CHOICE(__vibmax_s16x2, first, first + 1) CHOICE(__vibmax_u16x2, first, first + 1)
