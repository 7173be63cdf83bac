// The packed-SIMD and DPX intrinsics: the same operation on each part of a 32-bit word.
#pragma once

#include "integer.hpp"

namespace warpcheck {

// Parts are widened first, so `operation` cannot overflow; its result is cut to the part's size.
template <class Part, class Operation>
unsigned each_part(unsigned a, unsigned b, unsigned c, Operation operation) {
  unsigned word = 0;
  for (unsigned at = 0; at < 32; at += 8 * sizeof(Part)) {
    const auto part = [at](unsigned of) { return std::int64_t{static_cast<Part>(of >> at)}; };
    word |= unsigned{static_cast<std::make_unsigned_t<Part>>(operation(part(a), part(b), part(c)))} << at;
  }
  return word;
}

inline std::int64_t lesser_part(std::int64_t a, std::int64_t b) { return a < b ? a : b; }
inline std::int64_t greater_part(std::int64_t a, std::int64_t b) { return a > b ? a : b; }

template <class Part>
std::int64_t saturated_part(std::int64_t value) {
  constexpr std::int64_t values = std::int64_t{1} << 8 * sizeof(Part);
  constexpr std::int64_t lowest = std::is_signed_v<Part> ? -values / 2 : 0;
  return lesser_part(greater_part(value, lowest), lowest + values - 1);
}

}  // namespace warpcheck

// `result` is an expression of the parts a, b and c.
#define WARPCHECK_PACKED(name, Word, PartType, result)                              \
  inline Word name(Word x, Word y = 0, Word z = 0) {                                \
    using Part = std::PartType;                                                     \
    using namespace warpcheck;                                                      \
    return each_part<Part>(x, y, z, [](auto a, auto b, auto c) { return result; }); \
  }

#define WARPCHECK_SIGNED(name, result)                 \
  WARPCHECK_PACKED(name##2, unsigned, int16_t, result) \
  WARPCHECK_PACKED(name##4, unsigned, int8_t, result)

#define WARPCHECK_UNSIGNED(name, result)                \
  WARPCHECK_PACKED(name##2, unsigned, uint16_t, result) \
  WARPCHECK_PACKED(name##4, unsigned, uint8_t, result)

#define WARPCHECK_EITHER_SIGN(name, result) \
  WARPCHECK_SIGNED(name##s, result)         \
  WARPCHECK_UNSIGNED(name##u, result)

#define WARPCHECK_ORDERING(name, holds)           \
  WARPCHECK_EITHER_SIGN(__vset##name, int(holds)) \
  WARPCHECK_EITHER_SIGN(__vcmp##name, -int(holds))

WARPCHECK_SIGNED(__vabs, llabs(a))
WARPCHECK_SIGNED(__vabsss, saturated_part<Part>(llabs(a)))
WARPCHECK_SIGNED(__vneg, -a)
WARPCHECK_SIGNED(__vnegss, saturated_part<Part>(-a))
WARPCHECK_SIGNED(__vadd, a + b)
WARPCHECK_SIGNED(__vaddss, saturated_part<Part>(a + b))
WARPCHECK_UNSIGNED(__vaddus, saturated_part<Part>(a + b))
WARPCHECK_SIGNED(__vsub, a - b)
WARPCHECK_SIGNED(__vsubss, saturated_part<Part>(a - b))
WARPCHECK_UNSIGNED(__vsubus, saturated_part<Part>(a - b))
WARPCHECK_UNSIGNED(__vhaddu, (a + b) >> 1)
WARPCHECK_EITHER_SIGN(__vavg, (a + b + (a + b >= 0)) >> 1)
WARPCHECK_EITHER_SIGN(__vabsdiff, llabs(a - b))
WARPCHECK_EITHER_SIGN(__vmin, lesser_part(a, b))
WARPCHECK_EITHER_SIGN(__vmax, greater_part(a, b))
WARPCHECK_UNSIGNED(__vseteq, int(a == b))
WARPCHECK_UNSIGNED(__vsetne, int(a != b))
WARPCHECK_UNSIGNED(__vcmpeq, -int(a == b))
WARPCHECK_UNSIGNED(__vcmpne, -int(a != b))
WARPCHECK_ORDERING(lt, a < b)
WARPCHECK_ORDERING(le, a <= b)
WARPCHECK_ORDERING(gt, a > b)
WARPCHECK_ORDERING(ge, a >= b)

#define WARPCHECK_SUM_OF_DIFFERENCES(sign)                    \
  inline unsigned __vsad##sign##2(unsigned a, unsigned b) {   \
    return __dp2a_lo(__vabsdiff##sign##2(a, b), 0x0101U, 0U); \
  }                                                           \
  inline unsigned __vsad##sign##4(unsigned a, unsigned b) { return __dp4a(__vabsdiff##sign##4(a, b), 0x01010101U, 0U); }

WARPCHECK_SUM_OF_DIFFERENCES(s)
WARPCHECK_SUM_OF_DIFFERENCES(u)

#define WARPCHECK_DPX_RELU(name, result)                                   \
  WARPCHECK_PACKED(name##_s32_relu, int, int32_t, greater_part(result, 0)) \
  WARPCHECK_PACKED(name##_s16x2_relu, unsigned, int16_t, greater_part(result, 0))

#define WARPCHECK_DPX(name, result)                          \
  WARPCHECK_PACKED(name##_s32, int, int32_t, result)         \
  WARPCHECK_PACKED(name##_u32, unsigned, uint32_t, result)   \
  WARPCHECK_PACKED(name##_s16x2, unsigned, int16_t, result)  \
  WARPCHECK_PACKED(name##_u16x2, unsigned, uint16_t, result) \
  WARPCHECK_DPX_RELU(name, result)

WARPCHECK_DPX_RELU(__vimin, lesser_part(a, b))
WARPCHECK_DPX_RELU(__vimax, greater_part(a, b))
WARPCHECK_DPX(__vimin3, lesser_part(lesser_part(a, b), c))
WARPCHECK_DPX(__vimax3, greater_part(greater_part(a, b), c))
WARPCHECK_DPX(__viaddmin, lesser_part(static_cast<Part>(a + b), c))
WARPCHECK_DPX(__viaddmax, greater_part(static_cast<Part>(a + b), c))

// These forms of min and max also report whether the first operand was chosen.
#define WARPCHECK_DPX_CHOICE(extreme, sign, Word)                                                            \
  inline Word __vib##extreme##_##sign##32(Word a, Word b, bool* first) {                                     \
    *first = extreme(a, b) == a;                                                                             \
    return extreme(a, b);                                                                                    \
  }                                                                                                          \
  inline unsigned __vib##extreme##_##sign##16x2(unsigned a, unsigned b, bool* first_high, bool* first_low) { \
    const unsigned chosen = __v##extreme##sign##2(a, b);                                                     \
    *first_high = (chosen ^ a) >> 16 == 0;                                                                   \
    *first_low = (chosen ^ a) << 16 == 0;                                                                    \
    return chosen;                                                                                           \
  }

WARPCHECK_DPX_CHOICE(min, s, int)
WARPCHECK_DPX_CHOICE(min, u, unsigned)
WARPCHECK_DPX_CHOICE(max, s, int)
WARPCHECK_DPX_CHOICE(max, u, unsigned)
