// Maps each ElementType to a C++ type, so that code can be written once for all element types.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "model/element_type.hpp"
#include "runtime/small_float.hpp"

// Compiles a function, with all that it calls, once for each generation of vector instructions. This is off under
// sanitizers, because the loader would pick a clone before the sanitizer is initialised.
#if defined(__x86_64__) && !defined(__clang__) && !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
#define WARPCHECK_VECTORISED [[gnu::flatten, gnu::target_clones("default", "arch=x86-64-v3", "arch=x86-64-v4")]]
#else
#define WARPCHECK_VECTORISED
#endif

namespace warpcheck {

static_assert(std::endian::native == std::endian::little, "GPUs and stored data are little-endian");

// Calls visitor(T{}). A bool is a uint8_t here, since a kernel can leave any byte in one.
template <class Visitor>
decltype(auto) visit_element_type(ElementType type, Visitor&& visitor) {
  switch (type) {
    case ElementType::i8: return visitor(std::int8_t{});
    case ElementType::boolean:
    case ElementType::u8: return visitor(std::uint8_t{});
    case ElementType::i16: return visitor(std::int16_t{});
    case ElementType::u16: return visitor(std::uint16_t{});
    case ElementType::i32: return visitor(std::int32_t{});
    case ElementType::u32: return visitor(std::uint32_t{});
    case ElementType::i64: return visitor(std::int64_t{});
    case ElementType::u64: return visitor(std::uint64_t{});
    case ElementType::f32: return visitor(float{});
    case ElementType::f64: return visitor(double{});
    case ElementType::f16: return visitor(Half{});
    case ElementType::bf16: return visitor(Bfloat16{});
    case ElementType::fp8_e4m3: return visitor(Fp8E4m3{});
    case ElementType::fp8_e5m2: return visitor(Fp8E5m2{});
  }
  __builtin_unreachable();
}

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 1, std::uint8_t,
                                  std::conditional_t<sizeof(T) == 2, std::uint16_t,
                                                     std::conditional_t<sizeof(T) == 4, std::uint32_t, std::uint64_t>>>;

// The bit patterns of a floating type's special values.
template <class T, int MantissaBits, Infinities Infinite>
struct FloatPatterns {
  using Bits = BitsOf<T>;
  static constexpr int mantissa_bits = MantissaBits;
  static constexpr bool has_infinity = Infinite == Infinities::present;
  static constexpr Bits sign = Bits{1} << (8 * sizeof(T) - 1);
  static constexpr Bits magnitude = sign - 1;
  static constexpr Bits smallest_normal = Bits{1} << mantissa_bits;
  static constexpr Bits one = sign / 2 - smallest_normal;
  static constexpr Bits largest = has_infinity ? magnitude - smallest_normal : magnitude - 1;
  static constexpr Bits infinity = has_infinity ? largest + 1 : largest;  // `largest` if there is no infinity
  static constexpr Bits nan = has_infinity ? infinity + smallest_normal / 2 : magnitude;
};

template <class T>
struct Patterns : FloatPatterns<T, std::numeric_limits<T>::digits - 1, Infinities::present> {};

template <class Format>
struct Patterns<SmallFloat<Format>> : FloatPatterns<SmallFloat<Format>, Format::mantissa_bits,
                                                    Format::has_infinity ? Infinities::present : Infinities::absent> {};

template <class T>
T load_element(const void* elements, std::size_t index = 0) {
  T value;
  std::memcpy(&value, static_cast<const std::byte*>(elements) + index * sizeof(T), sizeof(T));
  return value;
}

template <class T>
void store_element(void* elements, std::size_t index, T value) {
  std::memcpy(static_cast<std::byte*>(elements) + index * sizeof(T), &value, sizeof(T));
}

}  // namespace warpcheck
