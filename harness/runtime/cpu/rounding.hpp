// Arithmetic and conversions with a named rounding mode.
#pragma once

#include <fenv.h>

namespace warpcheck {

// The volatile copies keep the compiler from folding the operation, or moving it out from between
// the changes of mode.
template <class Result, int Mode, class Operand, class Operation>
Result in_rounding_mode(Operation operation, Operand a, Operand b = 0, Operand c = 0) {
  if constexpr (Mode == FE_TONEAREST) {
    return operation(a, b, c);
  }
  const volatile Operand operands[] = {a, b, c};
  fesetround(Mode);
  const volatile Result result = operation(operands[0], operands[1], operands[2]);
  fesetround(FE_TONEAREST);
  return result;
}

// Converts with saturation, as the GPU does. NaN gives 0, unless either type has 64 bits: then only the top bit is set.
template <class Integer, int Mode, class Real>
Integer rounded_to_integer(Real x) {
  using Unsigned = std::make_unsigned_t<Integer>;
  constexpr Unsigned top_bit = Unsigned{1} << (8 * sizeof(Integer) - 1);
  constexpr Integer lowest = std::is_signed_v<Integer> ? top_bit : 0;
  constexpr Integer highest = ~lowest;
  if (x != x) {
    return sizeof(Integer) == 8 || sizeof(Real) == 8 ? top_bit : 0;
  }
  const double whole = Mode == FE_TONEAREST  ? rint(x)
                       : Mode == FE_UPWARD   ? ceil(x)
                       : Mode == FE_DOWNWARD ? floor(x)
                                             : trunc(x);
  return whole <= lowest ? lowest : whole >= highest ? highest : static_cast<Integer>(whole);
}

}  // namespace warpcheck

#define WARPCHECK_EACH_MODE(define, name, ...)                                               \
  define(name##_rn, FE_TONEAREST, __VA_ARGS__) define(name##_rz, FE_TOWARDZERO, __VA_ARGS__) \
      define(name##_ru, FE_UPWARD, __VA_ARGS__) define(name##_rd, FE_DOWNWARD, __VA_ARGS__)

// `result` is an expression of a, b and c.
#define WARPCHECK_ROUNDED(name, mode, Result, Operand, result)                             \
  inline Result name(Operand x, Operand y = 0, Operand z = 0) {                            \
    const auto operation = [](Operand a, Operand b, Operand c) { return Result(result); }; \
    return warpcheck::in_rounding_mode<Result, mode>(operation, x, y, z);                  \
  }

#define WARPCHECK_TO_INTEGER(name, mode, Integer, Real) \
  inline Integer name(Real x) { return warpcheck::rounded_to_integer<Integer, mode>(x); }

#define WARPCHECK_ARITHMETIC(prefix, Real)                                 \
  WARPCHECK_EACH_MODE(WARPCHECK_ROUNDED, prefix##add, Real, Real, (a + b)) \
  WARPCHECK_EACH_MODE(WARPCHECK_ROUNDED, prefix##sub, Real, Real, (a - b)) \
  WARPCHECK_EACH_MODE(WARPCHECK_ROUNDED, prefix##mul, Real, Real, (a * b)) \
  WARPCHECK_EACH_MODE(WARPCHECK_ROUNDED, prefix##div, Real, Real, (a / b)) \
  WARPCHECK_EACH_MODE(WARPCHECK_ROUNDED, prefix##rcp, Real, Real, (1 / a)) \
  WARPCHECK_EACH_MODE(WARPCHECK_ROUNDED, prefix##sqrt, Real, Real, sqrt(a))

#define WARPCHECK_CONVERSIONS(name, Integer)                                  \
  WARPCHECK_EACH_MODE(WARPCHECK_TO_INTEGER, __float2##name, Integer, float)   \
  WARPCHECK_EACH_MODE(WARPCHECK_TO_INTEGER, __double2##name, Integer, double) \
  WARPCHECK_EACH_MODE(WARPCHECK_ROUNDED, __##name##2float, float, Integer, a)

WARPCHECK_ARITHMETIC(__f, float)
WARPCHECK_ARITHMETIC(__d, double)
WARPCHECK_EACH_MODE(WARPCHECK_ROUNDED, __fmaf, float, float, fmaf(a, b, c))
WARPCHECK_EACH_MODE(WARPCHECK_ROUNDED, __fmaf_ieee, float, float, fmaf(a, b, c))
WARPCHECK_EACH_MODE(WARPCHECK_ROUNDED, __fma, double, double, fma(a, b, c))
WARPCHECK_ROUNDED(__frsqrt_rn, FE_TONEAREST, float, float, 1 / sqrtl(a))

WARPCHECK_CONVERSIONS(int, int)
WARPCHECK_CONVERSIONS(uint, unsigned)
WARPCHECK_CONVERSIONS(ll, long long)
WARPCHECK_CONVERSIONS(ull, unsigned long long)
WARPCHECK_EACH_MODE(WARPCHECK_ROUNDED, __double2float, float, double, a)
WARPCHECK_EACH_MODE(WARPCHECK_ROUNDED, __ll2double, double, long long, a)
WARPCHECK_EACH_MODE(WARPCHECK_ROUNDED, __ull2double, double, unsigned long long, a)
WARPCHECK_ROUNDED(__int2double_rn, FE_TONEAREST, double, int, a)
WARPCHECK_ROUNDED(__uint2double_rn, FE_TONEAREST, double, unsigned, a)
