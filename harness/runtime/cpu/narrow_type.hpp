// One 16-bit floating type, its pair, and their intrinsics. Included once for each type, with these defined:
//   WARPCHECK_ONE, WARPCHECK_TWO          the type and its pair
//   WARPCHECK_RAW_ONE, WARPCHECK_RAW_TWO  their bit patterns
//   WARPCHECK_SMALL                       the SmallFloat that does the rounding
//   WARPCHECK_NAMED(before, after)        a name with the type's word in the middle, as in __float2half_rn

#include "narrow.hpp"

struct WARPCHECK_RAW_ONE {
  unsigned short x;
};

struct alignas(4) WARPCHECK_RAW_TWO {
  unsigned short x, y;
};

struct WARPCHECK_ONE {
  WARPCHECK_ONE() = default;
  constexpr WARPCHECK_ONE(WARPCHECK_RAW_ONE raw) : bits_(raw.x) {}
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  WARPCHECK_ONE(Number value) : bits_(WARPCHECK_SMALL(value).bits) {}

  operator WARPCHECK_RAW_ONE() const { return {bits_}; }
  operator float() const { return WARPCHECK_SMALL::from_bits(bits_); }
  explicit operator bool() const { return static_cast<float>(*this) != 0; }
  template <class Integer, std::enable_if_t<std::is_integral_v<Integer>, int> = 0>
  explicit operator Integer() const {
    return warpcheck::rounded_to_integer<Integer, FE_TOWARDZERO>(static_cast<float>(*this));
  }

 private:
  unsigned short bits_;
};

struct alignas(4) WARPCHECK_TWO {
  WARPCHECK_ONE x, y;

  WARPCHECK_TWO() = default;
  constexpr WARPCHECK_TWO(WARPCHECK_ONE low, WARPCHECK_ONE high) : x(low), y(high) {}
  constexpr WARPCHECK_TWO(WARPCHECK_RAW_TWO raw) : x(WARPCHECK_RAW_ONE{raw.x}), y(WARPCHECK_RAW_ONE{raw.y}) {}
  operator WARPCHECK_RAW_TWO() const { return __builtin_bit_cast(WARPCHECK_RAW_TWO, *this); }
};

// clang-format off
#pragma push_macro("ONE")
#pragma push_macro("TWO")
#pragma push_macro("NAMED")
#define ONE WARPCHECK_ONE
#define TWO WARPCHECK_TWO
#define NAMED WARPCHECK_NAMED

inline ONE NAMED(__float2, )(float a) { return a; }
inline ONE NAMED(__double2, )(double a) { return a; }
inline float NAMED(__, 2float)(ONE a) { return a; }
inline short NAMED(__, _as_short)(ONE a) { return __builtin_bit_cast(short, a); }
inline unsigned short NAMED(__, _as_ushort)(ONE a) { return __builtin_bit_cast(unsigned short, a); }
inline ONE NAMED(__short_as_, )(short a) { return __builtin_bit_cast(ONE, a); }
inline ONE NAMED(__ushort_as_, )(unsigned short a) { return __builtin_bit_cast(ONE, a); }

inline TWO NAMED(make_, 2)(ONE low, ONE high) { return {low, high}; }
inline TWO NAMED(__halves2, 2)(ONE low, ONE high) { return {low, high}; }
inline TWO NAMED(__float2, 2_rn)(float a) { return {a, a}; }
inline TWO NAMED(__floats2, 2_rn)(float low, float high) { return {low, high}; }
inline TWO NAMED(__float22, 2_rn)(float2 a) { return {a.x, a.y}; }
inline float2 NAMED(__, 22float2)(TWO a) { return {a.x, a.y}; }
inline float __low2float(TWO a) { return a.x; }
inline float __high2float(TWO a) { return a.y; }
inline ONE NAMED(__low2, )(TWO a) { return a.x; }
inline ONE NAMED(__high2, )(TWO a) { return a.y; }
inline TWO NAMED(__low2, 2)(TWO a) { return {a.x, a.x}; }
inline TWO NAMED(__high2, 2)(TWO a) { return {a.y, a.y}; }
inline TWO NAMED(__lows2, 2)(TWO a, TWO b) { return {a.x, b.x}; }
inline TWO NAMED(__highs2, 2)(TWO a, TWO b) { return {a.y, b.y}; }
inline TWO __lowhigh2highlow(TWO a) { return {a.y, a.x}; }

#define WARPCHECK_TO_NARROW(after, mode, from, Number) \
  inline ONE NAMED(__##from##2, after)(Number a) {     \
    return WARPCHECK_RAW_ONE{warpcheck::rounded_to_narrow<WARPCHECK_SMALL, mode>(a)}; \
  }
#define WARPCHECK_FROM_NARROW(after, mode, Integer) \
  inline Integer NAMED(__, after)(ONE a) { return warpcheck::rounded_to_integer<Integer, mode>(float(a)); }
#define WARPCHECK_NARROW_CONVERSIONS(name, Integer)         \
  WARPCHECK_EACH_MODE(WARPCHECK_TO_NARROW, , name, Integer) \
  WARPCHECK_EACH_MODE(WARPCHECK_FROM_NARROW, 2##name, Integer)

WARPCHECK_EACH_MODE(WARPCHECK_TO_NARROW, , float, float)
WARPCHECK_NARROW_CONVERSIONS(short, short)
WARPCHECK_NARROW_CONVERSIONS(ushort, unsigned short)
WARPCHECK_NARROW_CONVERSIONS(int, int)
WARPCHECK_NARROW_CONVERSIONS(uint, unsigned)
WARPCHECK_NARROW_CONVERSIONS(ll, long long)
WARPCHECK_NARROW_CONVERSIONS(ull, unsigned long long)

// `result` is an expression of the doubles a, b and c. A double has enough extra bits that rounding a sum, product or
// quotient first to double and then to 16 bits gives the same result as a single rounding.
#define WARPCHECK_NARROW(single, pair, result)                                              \
  inline ONE single(ONE x, ONE y = {}, ONE z = {}) {                                        \
    const double a = float(x), b = float(y), c = float(z);                                  \
    return result;                                                                          \
  }                                                                                         \
  inline TWO pair(TWO x, TWO y = {}, TWO z = {}) { return {single(x.x, y.x, z.x), single(x.y, y.y, z.y)}; }
#define WARPCHECK_NARROW_BASIC(name, result)                                         \
  WARPCHECK_NARROW(__h##name, __h##name##2, result)                                  \
  WARPCHECK_NARROW(__h##name##_rn, __h##name##2_rn, result)                          \
  WARPCHECK_NARROW(__h##name##_sat, __h##name##2_sat, warpcheck::narrow_saturated(result))
#define WARPCHECK_NARROW_MATH(name) WARPCHECK_NARROW(h##name, h2##name, name(a))

WARPCHECK_NARROW_BASIC(add, a + b)
WARPCHECK_NARROW_BASIC(sub, a - b)
WARPCHECK_NARROW_BASIC(mul, a * b)
WARPCHECK_NARROW(__hdiv, __h2div, a / b)
WARPCHECK_NARROW(__hneg, __hneg2, -a)
WARPCHECK_NARROW(__habs, __habs2, fabs(a))
WARPCHECK_NARROW(__hfma, __hfma2, warpcheck::narrow_fma(a, b, c))
WARPCHECK_NARROW(__hfma_sat, __hfma2_sat, warpcheck::narrow_saturated(warpcheck::narrow_fma(a, b, c)))
WARPCHECK_NARROW(__hfma_relu, __hfma2_relu, warpcheck::narrow_rectified(warpcheck::narrow_fma(a, b, c)))
WARPCHECK_NARROW(__hmin, __hmin2, fmin(a, b))
WARPCHECK_NARROW(__hmax, __hmax2, fmax(a, b))
WARPCHECK_NARROW(__hmin_nan, __hmin2_nan, isunordered(a, b) ? a + b : fmin(a, b))
WARPCHECK_NARROW(__hmax_nan, __hmax2_nan, isunordered(a, b) ? a + b : fmax(a, b))
WARPCHECK_NARROW(hrcp, h2rcp, 1 / a)
WARPCHECK_NARROW_MATH(ceil)
WARPCHECK_NARROW_MATH(floor)
WARPCHECK_NARROW_MATH(trunc)
WARPCHECK_NARROW_MATH(rint)
WARPCHECK_NARROW_MATH(sqrt)
WARPCHECK_NARROW(hrsqrt, h2rsqrt, 1 / sqrt(a))
WARPCHECK_NARROW_MATH(exp)
WARPCHECK_NARROW_MATH(exp2)
WARPCHECK_NARROW_MATH(exp10)
WARPCHECK_NARROW_MATH(log)
WARPCHECK_NARROW_MATH(log2)
WARPCHECK_NARROW_MATH(log10)
WARPCHECK_NARROW_MATH(sin)
WARPCHECK_NARROW_MATH(cos)

inline bool __hisnan(ONE a) { return isnan(float(a)); }
inline TWO __hisnan2(TWO a) { return {__hisnan(a.x), __hisnan(a.y)}; }
inline int __hisinf(ONE a) { return __builtin_isinf_sign(float(a)); }

#define WARPCHECK_NARROW_TEST(name, holds)                                                               \
  inline bool __h##name(ONE x, ONE y) { const float a = x, b = y; return holds; }                        \
  inline TWO __h##name##2(TWO a, TWO b) { return {__h##name(a.x, b.x), __h##name(a.y, b.y)}; }           \
  inline bool __hb##name##2(TWO a, TWO b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }         \
  inline unsigned __h##name##2_mask(TWO a, TWO b) {                                                      \
    return __h##name(a.x, b.x) * 0xffffU + __h##name(a.y, b.y) * 0xffff0000U;                            \
  }
// Defines a comparison, its unordered form (suffix `u`) that is also true for NaN, and its operator. `twin` is `u` if
// the operator uses the unordered form, and empty otherwise.
#define WARPCHECK_NARROW_COMPARISON(name, op, twin)                            \
  WARPCHECK_NARROW_TEST(name, !isunordered(a, b) && a op b)                    \
  WARPCHECK_NARROW_TEST(name##u, isunordered(a, b) || a op b)                  \
  inline bool operator op(ONE a, ONE b) { return __h##name##twin(a, b); }      \
  inline bool operator op(TWO a, TWO b) { return __hb##name##twin##2(a, b); }

WARPCHECK_NARROW_COMPARISON(eq, ==, )
WARPCHECK_NARROW_COMPARISON(ne, !=, u)
WARPCHECK_NARROW_COMPARISON(lt, <, )
WARPCHECK_NARROW_COMPARISON(le, <=, )
WARPCHECK_NARROW_COMPARISON(gt, >, )
WARPCHECK_NARROW_COMPARISON(ge, >=, )

#define WARPCHECK_NARROW_OPERATOR(op, single, pair)                  \
  inline ONE operator op(ONE a, ONE b) { return single(a, b); }      \
  inline TWO operator op(TWO a, TWO b) { return pair(a, b); }        \
  inline ONE& operator op##=(ONE& a, ONE b) { return a = a op b; }   \
  inline TWO& operator op##=(TWO& a, TWO b) { return a = a op b; }

WARPCHECK_NARROW_OPERATOR(+, __hadd, __hadd2)
WARPCHECK_NARROW_OPERATOR(-, __hsub, __hsub2)
WARPCHECK_NARROW_OPERATOR(*, __hmul, __hmul2)
WARPCHECK_NARROW_OPERATOR(/, __hdiv, __h2div)
inline ONE operator+(ONE a) { return a; }
inline TWO operator+(TWO a) { return a; }
inline ONE operator-(ONE a) { return __hneg(a); }
inline TWO operator-(TWO a) { return __hneg2(a); }
// clang-format on

#pragma pop_macro("ONE")
#pragma pop_macro("TWO")
#pragma pop_macro("NAMED")
#undef WARPCHECK_ONE
#undef WARPCHECK_TWO
#undef WARPCHECK_RAW_ONE
#undef WARPCHECK_RAW_TWO
#undef WARPCHECK_SMALL
#undef WARPCHECK_NAMED
