#include "data/poison.hpp"

#include <array>
#include <cstring>

#include "data/element.hpp"

namespace warpcheck {
namespace {

// The last two are those extremes of other types that the first three do not give.
template <class T>
std::array<BitsOf<T>, poisons_for_any_type> poisons_of() {
  using Bits = BitsOf<T>;
  const auto repeated = [](std::uint64_t byte) { return static_cast<Bits>(byte * 0x0101'0101'0101'0101); };
  if constexpr (std::is_integral_v<T>) {
    return {repeated(0xCD), static_cast<Bits>(std::numeric_limits<T>::max()),
            static_cast<Bits>(std::numeric_limits<T>::min()), repeated(std::is_same_v<T, std::int8_t> ? 0xFF : 0x7B),
            repeated(0xFB)};
  } else {
    using P = Patterns<T>;
    return {static_cast<Bits>(P::has_infinity ? P::infinity + P::smallest_normal / 4 : P::nan), P::largest,
            static_cast<Bits>(P::largest | P::sign), P::sign, 0};
  }
}

}  // namespace

bool may_hold_any_type(const Datum& datum) {
  const bool holds_bytes = datum.type == ElementType::u8 || datum.type == ElementType::i8;
  return datum.has_fences() && (holds_bytes || datum.expect.kind == Expectation::Kind::ignored);
}

std::uint32_t poison_word(ElementType type, Poison poison) {
  return visit_element_type(type, [&]<class T>(T) {
    const std::uint64_t bits = poisons_of<T>()[static_cast<std::size_t>(poison)];
    // An element of 8 bytes gets its upper half twice.
    return static_cast<std::uint32_t>(sizeof(T) == 8   ? bits >> 32
                                      : sizeof(T) == 4 ? bits
                                                       : bits * (sizeof(T) == 2 ? 0x0001'0001 : 0x0101'0101));
  });
}

std::uint32_t scratch_poison_word(Poison poison) {
  // The first is a NaN in every floating-point type and the highest int. The next two are huge in all of those types.
  constexpr std::array<std::uint32_t, poisons_for_any_type> words{0x7FFF'FFFF, 0x7B7B'7B7B, 0xFBFB'FBFB, 0x8000'8000,
                                                                  0};
  return words.at(static_cast<std::size_t>(poison));
}

Poison poison_of_guards(const Datum& buffer, Poison poison) {
  if (buffer.expect.kind != Expectation::Kind::unchanged) return poison;
  return poison == Poison::highest ? Poison::lowest : poison == Poison::lowest ? Poison::highest : poison;
}

void fill_with_word(std::uint32_t word, std::span<std::byte> into) {
  const std::size_t words = into.size() / sizeof word;
  for (std::size_t n = 0; n < words; ++n) store_element(into.data(), n, word);
  if (into.size() % sizeof word != 0) std::memcpy(&into[words * sizeof word], &word, into.size() % sizeof word);
}

void make_signalling_nans(ElementType type, std::span<std::byte> elements) {
  visit_element_type(type, [=]<class T>(T) {
    if constexpr (!std::is_integral_v<T>) {
      using Bits = BitsOf<T>;
      const Bits nan = poisons_of<T>()[0];
      constexpr Bits quiet = Patterns<T>::smallest_normal / 2;
      for (std::size_t n = 0; n < elements.size() / sizeof(T); ++n)
        store_element(elements.data(), n, static_cast<Bits>((load_element<Bits>(elements.data(), n) & ~quiet) | nan));
    }
  });
}

}  // namespace warpcheck
