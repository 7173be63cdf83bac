#include "repro/cpp_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <vector>

#include "data/generate.hpp"
#include "data/literal.hpp"
#include "support/files.hpp"

namespace warpcheck {
namespace {

constexpr std::uint64_t most_inline_elements = 256;
constexpr std::size_t repro_line_width = 118;

template <class Value>
Value value_in(std::string_view element) {
  Value value{};
  std::memcpy(&value, element.data(), element.size());
  return value;
}

bool has_plain_literal(ElementType type, std::string_view element) {
  const auto is_plain = [](auto value) { return value == 0 || std::isnormal(value); };
  if (type == ElementType::f32) return is_plain(value_in<float>(element));
  if (type == ElementType::f64) return is_plain(value_in<double>(element));
  return !is_floating(type);
}

CppValue as_bits(std::string_view element) {
  return {fmt::format("uint{}_t", 8 * element.size()),
          fmt::format("{:#0{}x}", value_in<std::uint64_t>(element), 2 + 2 * element.size())};
}

std::string braced_lines(const std::vector<std::string>& literals) {
  std::vector<std::string> lines(1);
  for (const std::string& literal : literals) {
    if (4 + lines.back().size() + literal.size() + 2 > repro_line_width) lines.emplace_back();
    lines.back() += (lines.back().empty() ? "" : " ") + literal + ",";
  }
  lines.back().pop_back();
  if (lines.size() == 1 && lines[0].size() < repro_line_width / 2) return "{" + lines[0] + "}";
  return fmt::format("{{\n    {}}}", fmt::join(lines, "\n    "));
}

}  // namespace

std::string_view vector_element(ElementType type) {
  return name_of(type == ElementType::boolean ? ElementType::u8 : type);
}

CppValue cpp_value(ElementType type, std::string_view element) {
  if (!has_plain_literal(type, element)) return as_bits(element);
  std::string literal = decimal_text(type == ElementType::boolean ? ElementType::u8 : type, bytes_of(element).data());
  if (is_floating(type) && literal.find_first_of(".e") == std::string::npos) literal += ".0";
  if (type == ElementType::f32) literal += 'f';
  if (type == ElementType::u64) literal += 'u';
  if (literal == "-9223372036854775808") literal = "INT64_MIN";
  return {std::string(vector_element(type)), std::move(literal)};
}

std::string cpp_vector(const Datum& datum, const ValueSource& source) {
  const std::string_view type = vector_element(datum.type);
  if (source.kind == ValueSource::Kind::fill && has_plain_literal(datum.type, source.literals))
    return fmt::format("std::vector<{}>({}, {})", type, datum.count, cpp_value(datum.type, source.literals).literal);
  if (datum.count > most_inline_elements) return {};

  std::vector<std::byte> packed(datum.bytes());
  generate(source, datum.type, 0, packed);
  std::vector<std::string_view> elements;
  for (std::size_t at = 0; at < packed.size(); at += size_of(datum.type))
    elements.push_back(text_of(packed).substr(at, size_of(datum.type)));
  const bool plain =
      std::ranges::all_of(elements, [&](std::string_view element) { return has_plain_literal(datum.type, element); });
  std::vector<std::string> literals(elements.size());
  std::ranges::transform(elements, literals.begin(), [&](std::string_view element) {
    return (plain ? cpp_value(datum.type, element) : as_bits(element)).literal;
  });
  if (plain) return fmt::format("std::vector<{}>{}", type, braced_lines(literals));
  return fmt::format("from_bits<{}, {}>({})", type, as_bits(elements[0]).type, braced_lines(literals));
}

}  // namespace warpcheck
