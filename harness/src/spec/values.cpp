#include "spec/values.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <map>
#include <numeric>

#include "data/element.hpp"
#include "data/generate.hpp"
#include "data/literal.hpp"
#include "data/npy.hpp"
#include "spec/fields.hpp"
#include "spec/limits.hpp"
#include "support/files.hpp"
#include "support/number.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

struct WrittenValues {
  ValueSource source;
  std::vector<std::uint64_t> shape;  // empty unless the source implies one
};

std::uint64_t elements_in(const std::vector<std::uint64_t>& shape) {
  return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies());
}

void append_listed(const Yaml& node, std::span<const std::uint64_t> shape, ElementType type, std::string& literals) {
  if (shape.empty()) {
    literals += as_element(node, type);
    return;
  }
  if (as_list(node).size() != shape[0]) refuse(node, fmt::format("expected a row of {}, like the first", shape[0]));
  for (const Yaml& item : as_list(node)) append_listed(item, shape.subspan(1), type, literals);
}

WrittenValues read_listed(const Yaml& node, ElementType type) {
  WrittenValues written{{.kind = ValueSource::Kind::values}, {as_filled_list(node).size()}};
  for (const Yaml* row = as_list(node).data(); row->is_list(); row = row->items.data()) {
    written.shape.push_back(as_filled_list(*row).size());
  }
  append_listed(node, written.shape, type, written.source.literals);
  return written;
}

ValueSource read_normal(const Yaml& node, ElementType type) {
  check_keys(node, {"normal"});
  const Yaml& figures = required(node, "normal");
  if (figures.items.size() != 2) refuse(figures, "'normal' is [mean, deviation]");
  if (!is_floating(type)) refuse(figures, "'normal' is for floating types; for integers write random: [lo, hi]");
  const std::string literals =
      as_element(figures.items[0], ElementType::f64) + as_element(figures.items[1], ElementType::f64);
  const auto deviation = load_element<double>(literals.data(), 1);
  if (!std::isfinite(load_element<double>(literals.data(), 0) + deviation) || deviation <= 0)
    refuse(figures, "the mean must be finite, and the deviation above 0");
  return {.kind = ValueSource::Kind::normal, .literals = literals};
}

ValueSource read_random(const Yaml& node, ElementType type) {
  if (node.is_map()) return read_normal(node, type);
  if (node.text == "bits") return {.kind = ValueSource::Kind::bits};
  if (node.text == "edges") return {.kind = ValueSource::Kind::edges};
  if (node.items.size() != 2) {
    refuse(node, "'random' is [lo, hi], {normal: [mean, deviation]}, bits or edges" +
                     did_you_mean(node.text, {"bits", "edges"}));
  }
  ValueSource source{.kind = ValueSource::Kind::uniform};
  std::vector<long double> bounds;
  for (const Yaml& bound : node.items) {
    const std::string element = as_element(bound, type);
    source.literals += element;
    bounds.push_back(read_number(decimal_text(type, bytes_of(element).data()))->value);
    if (!std::isfinite(bounds.back())) refuse(bound, "the bounds of 'random' must be finite; try random: bits");
  }
  if (bounds[0] > bounds[1]) refuse(node, "the bounds of 'random' are the wrong way round");
  return source;
}

WrittenValues read_values(const YamlEntry& entry, const Datum& datum, const fs::path& case_file, std::uint64_t seed) {
  const Yaml& node = entry.value;
  if (entry.key == "values") return read_listed(node, datum.type);
  if (entry.key == "fill")
    return {ValueSource{.kind = ValueSource::Kind::fill, .literals = as_element(node, datum.type)}};
  if (entry.key == "expr") return {ValueSource{.kind = ValueSource::Kind::expr, .code = as_code(node, case_file)}};
  if (entry.key == "code") return {ValueSource{.kind = ValueSource::Kind::code, .code = as_code(node, case_file)}};
  if (entry.key == "file") {
    const fs::path file = as_existing_file(node, case_file.parent_path());
    return {ValueSource{.kind = ValueSource::Kind::file, .file = file},
            located(node, [&] { return inspect_npy(file, datum.type).shape; })};
  }
  WrittenValues written{read_random(node, datum.type)};
  written.source.stream = random_stream(seed, datum.name);
  return written;
}

}  // namespace

ElementType as_element_type(const std::string& name, Place place) {
  if (const auto type = element_type_named(name)) return *type;
  static const std::map<std::string, std::string> other_names{
      {"half", "__half"},        {"float16", "__half"}, {"fp16", "__half"},   {"bfloat16", "__nv_bfloat16"},
      {"bf16", "__nv_bfloat16"}, {"float32", "float"},  {"float64", "double"}};
  const auto other = other_names.find(name);
  std::string advice = other != other_names.end() ? fmt::format("; did you mean '{}'?", other->second)
                                                  : did_you_mean(name, element_type_names());
  if (name.size() > 1 && name.back() >= '2' && name.back() <= '4' &&
      element_type_named(name.substr(0, name.size() - 1))) {
    advice = "; a vector is so many scalars: give the scalar type and a larger count, or pass a list";
  }
  throw Mistake{place, fmt::format("unknown type '{}'{}", shorten(name, 60), advice)};
}

std::string as_element(const Yaml& node, ElementType type) {
  return located(node, [&] { return parse_value(type, as_filled_text(node)); });
}

Code as_code(const Yaml& node, const fs::path& case_file) {
  return {as_filled_text(node), Position{case_file.filename(), node.text_start.line, node.text_start.column}};
}

std::uint64_t as_unsigned(const Yaml& node) {
  return load_element<std::uint64_t>(as_element(node, ElementType::u64).data());
}

void give_shape(Datum& datum, std::vector<std::uint64_t> shape, const Yaml& node) {
  std::uint64_t bytes = size_of(datum.type);
  for (const std::uint64_t extent : shape) {
    if (__builtin_mul_overflow(bytes, extent, &bytes) || bytes > max_datum_bytes) {
      refuse(node, fmt::format("this is more than {} GiB of {}", max_datum_bytes >> 30, name_of(datum.type)));
    }
  }
  datum.count = elements_in(shape);
  datum.shape = std::move(shape);
}

ValueSource read_source(const YamlEntry& entry, Datum& datum, const fs::path& case_file, std::uint64_t seed) {
  auto [source, shape] = read_values(entry, datum, case_file, seed);
  if (shape.empty()) return source;
  if (datum.shape.empty()) give_shape(datum, shape, entry.value);
  if (elements_in(shape) != datum.count) {
    refuse(entry.value, fmt::format("'{}' has {}, but this gives {}{}", datum.name, counted(datum.count, "element"),
                                    with_commas(elements_in(shape)),
                                    elements_in(shape) == 1 ? "; for one value everywhere, use 'fill'" : ""));
  }
  if (shape.size() > 1 && datum.shape.size() > 1 && shape != datum.shape) {
    refuse(entry.value, fmt::format("'{}' has the shape {}, but this has {}", datum.name, datum.shape, shape));
  }
  return source;
}

}  // namespace warpcheck
