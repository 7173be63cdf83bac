#include "support/number.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cfenv>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

static_assert(std::numeric_limits<long double>::digits >= 64, "a long double must hold every 64-bit integer");

bool made_of(std::string_view text, std::string_view characters) {
  return !text.empty() && text.find_first_not_of(characters) == std::string_view::npos;
}

// Returns the text in lower case, without digit separators (_ and ').
std::string plain_spelling(std::string_view text) {
  const auto digit_at = [&](std::size_t at) { return at < text.size() && std::isxdigit(text[at] & 0xff) != 0; };
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if ((c == '_' || c == '\'') && digit_at(at - 1) && digit_at(at + 1)) continue;
    plain += c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  }
  return plain;
}

std::optional<Number> read_integer(std::string_view digits, int base) {
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value, base);
  if (error != std::errc() || end != digits.data() + digits.size()) return std::nullopt;
  return Number{static_cast<long double>(value)};
}

std::optional<long double> read_rounding(const std::string& digits, int direction) {
  static const locale_t classic = newlocale(LC_ALL_MASK, "C", nullptr);
  char* end = nullptr;
  std::fesetround(direction);
  const long double value = strtold_l(digits.c_str(), &end, classic);
  std::fesetround(FE_TONEAREST);
  if (end != digits.c_str() + digits.size()) return std::nullopt;
  return value;
}

std::optional<Number> read_real(const std::string& digits) {
  const std::optional<long double> below = read_rounding(digits, FE_DOWNWARD);
  if (!below) return std::nullopt;
  const long double above = *read_rounding(digits, FE_UPWARD);
  int exponent = 0;
  const long double mantissa = std::ldexp(std::frexp(*below, &exponent), std::numeric_limits<long double>::digits);
  return Number{std::fmod(mantissa, 2) == 1 ? *below : above, *below == above};
}

std::optional<Number> read_magnitude(std::string digits) {
  const std::string_view word = std::string_view(digits).substr(digits.starts_with('.') ? 1 : 0);
  if (word == "inf" || word == "infinity") return Number{std::numeric_limits<long double>::infinity()};
  if (word == "nan") return Number{std::numeric_limits<long double>::quiet_NaN()};
  if (!made_of(word.substr(0, 1), "0123456789")) return std::nullopt;

  const bool float_suffix = digits.ends_with('f') && (!digits.starts_with("0x") || contains(digits, "p"));
  digits.resize(float_suffix ? digits.size() - 1 : digits.find_last_not_of("ul") + 1);
  if (digits.starts_with("0b")) return read_integer(std::string_view(digits).substr(2), 2);
  if (digits.starts_with("0o")) return read_integer(std::string_view(digits).substr(2), 8);
  if (digits.size() > 1 && digits[0] == '0' && made_of(digits, "0123456789")) {
    throw InputError(fmt::format("'{}' could be octal or decimal; drop the leading zero", shorten(digits, 80)));
  }
  if (contains(digits, ",") && made_of(digits, "0123456789.,e+-")) {
    throw InputError(fmt::format("'{}' has a comma; write a decimal point, no thousands separator, and a list in [ ]",
                                 shorten(digits, 80)));
  }
  std::optional<Number> number = read_integer(digits, 10);
  if (!number) number = read_real(digits);
  if (number) number->float_suffix = float_suffix;
  return number;
}

}  // namespace

bool Number::is_whole() const { return exact && std::isfinite(value) && value == std::trunc(value); }

std::optional<Number> read_number(std::string_view text) {
  text = trim(text);
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  std::optional<Number> number = read_magnitude(plain_spelling(text));
  if (number && negative) number->value = -number->value;
  return number;
}

}  // namespace warpcheck
