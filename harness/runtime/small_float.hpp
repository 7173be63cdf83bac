// The 16-bit and 8-bit floating types, bit for bit as CUDA's. Every host-compiled reference
// includes this header, so it needs nothing from a toolkit and stays cheap to compile.
#pragma once

#include <cstdint>
#include <type_traits>

namespace warpcheck {

enum class Overflow : std::uint8_t { to_infinity, saturate };

// In a format without infinities, the top exponent encodes finite numbers too, and only the all-ones magnitude is NaN.
enum class Infinities : std::uint8_t { present, absent };

template <class Storage, int ExponentBits, Overflow OnOverflow, Infinities Infinite>
struct FloatFormat {
  using Bits = Storage;
  static constexpr int width = 8 * sizeof(Bits);
  static constexpr int exponent_bits = ExponentBits;
  static constexpr int mantissa_bits = width - 1 - exponent_bits;
  static constexpr int bias = (1 << (exponent_bits - 1)) - 1;
  static constexpr bool has_infinity = Infinite == Infinities::present;

  static constexpr unsigned sign = 1U << (width - 1);
  static constexpr unsigned nan = sign - 1;
  static constexpr unsigned smallest_normal = 1U << mantissa_bits;
  static constexpr unsigned largest = has_infinity ? nan - smallest_normal : nan - 1;
  static constexpr unsigned overflowed = OnOverflow == Overflow::saturate ? largest : largest + 1;
};

// Conversions select rather than branch, so that loops over them vectorise.
template <class Format>
struct SmallFloat {
  using Bits = typename Format::Bits;
  Bits bits;

  SmallFloat() = default;

  // Rounds once, to nearest even.
  template <class Number, std::enable_if_t<std::is_arithmetic_v<Number>, int> = 0>
  constexpr SmallFloat(Number value) : bits(encode(to_sticky_double(value))) {}

  template <class Other>
  constexpr SmallFloat(SmallFloat<Other> value) : SmallFloat(static_cast<float>(value)) {}

  static constexpr SmallFloat from_bits(Bits pattern) { return __builtin_bit_cast(SmallFloat, pattern); }

  constexpr operator float() const {
    const std::uint32_t magnitude = bits & Format::nan;
    const std::uint32_t sign = (bits & Format::sign) << (32 - Format::width);
    std::uint32_t wide = magnitude << (23 - Format::mantissa_bits);
    if constexpr (Format::exponent_bits < 8) {
      constexpr auto step = static_cast<float>(power_of_two(subnormal_exponent));
      constexpr std::uint32_t infinity = 0x7f800000;
      const float subnormal = static_cast<float>(static_cast<int>(magnitude)) * step;
      const std::uint32_t normal = wide + (std::uint32_t{127 - Format::bias} << 23);
      wide = magnitude > Format::largest            ? wide | infinity
             : magnitude >= Format::smallest_normal ? normal
                                                    : __builtin_bit_cast(std::uint32_t, subnormal);
    }
    return __builtin_bit_cast(float, wide | sign);
  }

  // Returns the least magnitude that is out of range, which is the largest finite value plus half an ULP.
  static constexpr double overflow_threshold() {
    constexpr int top = static_cast<int>(Format::largest >> Format::mantissa_bits) - Format::bias;
    return static_cast<double>(static_cast<float>(from_bits(Format::largest))) +
           power_of_two(top - Format::mantissa_bits - 1);
  }

  constexpr SmallFloat& operator+=(double other) { return *this = widened() + other; }
  constexpr SmallFloat& operator-=(double other) { return *this = widened() - other; }
  constexpr SmallFloat& operator*=(double other) { return *this = widened() * other; }
  constexpr SmallFloat& operator/=(double other) { return *this = widened() / other; }

 private:
  static constexpr int subnormal_exponent = 1 - Format::bias - Format::mantissa_bits;

  static constexpr double power_of_two(int exponent) {
    return __builtin_bit_cast(double, static_cast<std::uint64_t>(1023 + exponent) << 52);
  }

  [[nodiscard]] constexpr double widened() const { return static_cast<float>(*this); }

  // Converts to double, rounding an inexact value to odd. An odd double is never a tie in a shorter format, so rounding
  // it again gives the same result as rounding the original value once.
  template <class Number>
  static constexpr double to_sticky_double(Number value) {
    const auto nearest = static_cast<double>(value);
    if constexpr (sizeof(Number) < sizeof(double) || std::is_same_v<Number, double>) {
      return nearest;
    } else {
      const long double error = static_cast<long double>(value) - nearest;
      const auto pattern = __builtin_bit_cast(std::uint64_t, nearest);
      if (pattern % 2 == 1 || !(error < 0 || error > 0)) {
        return nearest;
      }
      const bool outward = (error < 0) == (value < Number{0});
      return __builtin_bit_cast(double, outward ? pattern + 1 : pattern - 1);
    }
  }

  static constexpr Bits encode(double value) {
    constexpr int dropped = 52 - Format::mantissa_bits;
    constexpr std::uint64_t one = 1;
    constexpr std::uint64_t rebias = std::uint64_t{1023 - Format::bias} << Format::mantissa_bits;
    constexpr std::uint64_t infinity = 0x7ff * (one << 52);
    // Adding this number rounds a tiny value to a multiple of the format's smallest subnormal.
    constexpr double aligner = power_of_two(subnormal_exponent + 52);

    const auto pattern = __builtin_bit_cast(std::uint64_t, value);
    const std::uint64_t magnitude = pattern & ~(one << 63);
    const std::uint64_t half = (one << (dropped - 1)) - 1 + ((magnitude >> dropped) & 1);
    const std::uint64_t normal = ((magnitude + half) >> dropped) - rebias;
    const std::uint64_t subnormal = __builtin_bit_cast(std::uint64_t, __builtin_bit_cast(double, magnitude) + aligner) -
                                    __builtin_bit_cast(std::uint64_t, aligner);
    const bool tiny = magnitude < __builtin_bit_cast(std::uint64_t, power_of_two(1 - Format::bias));
    const std::uint64_t rounded = tiny ? subnormal : normal;
    const std::uint64_t bounded = rounded > Format::largest ? Format::overflowed : rounded;
    const std::uint64_t sign = (pattern >> 63) << (Format::width - 1);
    return static_cast<Bits>(magnitude > infinity ? Format::nan : bounded | sign);
  }
};

using HalfFormat = FloatFormat<std::uint16_t, 5, Overflow::to_infinity, Infinities::present>;
using Bfloat16Format = FloatFormat<std::uint16_t, 8, Overflow::to_infinity, Infinities::present>;
using Fp8E4m3Format = FloatFormat<std::uint8_t, 4, Overflow::saturate, Infinities::absent>;
using Fp8E5m2Format = FloatFormat<std::uint8_t, 5, Overflow::saturate, Infinities::present>;

using Half = SmallFloat<HalfFormat>;
using Bfloat16 = SmallFloat<Bfloat16Format>;
using Fp8E4m3 = SmallFloat<Fp8E4m3Format>;
using Fp8E5m2 = SmallFloat<Fp8E5m2Format>;

}  // namespace warpcheck
