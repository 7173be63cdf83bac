#include "data/literal.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>

#include "data/element.hpp"
#include "support/arithmetic.hpp"
#include "support/errors.hpp"
#include "support/number.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

template <class T>
std::optional<BitsOf<T>> encode_float(const Number& number) {
  using P = Patterns<T>;
  const BitsOf<T> sign = std::signbit(number.value) ? P::sign : 0;
  if (std::isnan(number.value)) return P::nan | sign;
  if (std::isinf(number.value)) return P::has_infinity ? std::optional<BitsOf<T>>(P::infinity | sign) : std::nullopt;
  if constexpr (sizeof(T) < sizeof(float)) {
    if (std::fabs(number.value) >= T::overflow_threshold()) return std::nullopt;
  }
  // As in C++, a literal such as 0.1f is rounded to float first, even if it is stored in a double.
  const bool via_float = number.float_suffix && std::is_same_v<T, double>;
  const auto bits = std::bit_cast<BitsOf<T>>(via_float ? T(static_cast<float>(number.value)) : T(number.value));
  const BitsOf<T> magnitude = bits & P::magnitude;
  if (magnitude > P::largest || (magnitude == 0 && number.value != 0)) return std::nullopt;
  return bits;
}

template <class T>
std::string shortest_text(T value) {
  if constexpr (std::is_arithmetic_v<T>) {
    return fmt::format("{}", +value);
  } else {
    const float wide = value;
    if (!std::isfinite(wide) || (wide == std::trunc(wide) && std::fabs(wide) < 1e5F)) return fmt::format("{}", wide);
    for (int digits = 1;; ++digits) {
      std::string text = fmt::format("{:.{}g}", wide, digits);
      if (encode_float<T>(*read_number(text)) == value.bits) return text;
    }
  }
}

template <class T>
BitsOf<T> encode_literal(ElementType type, std::string_view text, const Number& number) {
  const auto out_of_range = [&](const std::string& range) {
    return InputError(fmt::format("{} is outside the range of {} ({})", shorten(text, 80), name_of(type), range));
  };
  if constexpr (std::is_integral_v<T>) {
    const T lowest = std::numeric_limits<T>::min();
    const T highest = type == ElementType::boolean ? 1 : std::numeric_limits<T>::max();
    if (number.value < lowest || number.value > highest) throw out_of_range(fmt::format("{} to {}", +lowest, +highest));
    if (!number.is_whole()) {
      throw InputError(fmt::format("{} is not a whole number, as {} needs", shorten(text, 80), name_of(type)));
    }
    return static_cast<BitsOf<T>>(static_cast<T>(number.value));
  } else {
    if (const auto bits = encode_float<T>(number)) return *bits;
    throw out_of_range(fmt::format("0, and magnitudes from {} to {}", shortest_text(std::bit_cast<T>(BitsOf<T>{1})),
                                   shortest_text(std::bit_cast<T>(Patterns<T>::largest))));
  }
}

}  // namespace

std::string parse_literal(ElementType type, std::string_view text) {
  if (!is_floating(type)) {
    if (text == "true" || text == "True" || text == "TRUE") text = "1";
    if (text == "false" || text == "False" || text == "FALSE") text = "0";
  }
  const std::optional<Number> number = read_number(text);
  if (!number) throw InputError(fmt::format("'{}' is not a number", shorten(text, 80)));
  std::string element(size_of(type), '\0');
  visit_element_type(type,
                     [&]<class T>(T) { store_element(element.data(), 0, encode_literal<T>(type, text, *number)); });
  return element;
}

std::string parse_value(ElementType type, std::string_view text) {
  text = trim(text);
  const bool is_a_word =
      text != "pi" && std::ranges::all_of(text, [](unsigned char c) { return std::isalpha(c) != 0; });
  if (is_a_word || read_number(text)) return parse_literal(type, text);
  return parse_literal(type, is_floating(type) ? fmt::format("{:.21g}", evaluate_real_arithmetic(text))
                                               : std::to_string(evaluate_arithmetic(text)));
}

std::string decimal_text(ElementType type, const std::byte* element) {
  return visit_element_type(type, [&]<class T>(T) { return shortest_text(load_element<T>(element)); });
}

std::string describe_element(ElementType type, const std::byte* element) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, element, size_of(type));
  return fmt::format("{} (0x{:0{}x})", decimal_text(type, element), bits, 2 * size_of(type));
}

}  // namespace warpcheck
