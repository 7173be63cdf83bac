#include "spec/values.hpp"

#include <fmt/format.h>

#include <cmath>
#include <map>

#include "data/generate.hpp"
#include "data/literal.hpp"
#include "data/npy.hpp"
#include "spec/fields.hpp"
#include "support/files.hpp"
#include "support/number.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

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

ValueSource read_random(const Yaml& node, ElementType type) {
  if (node.text == "bits") return {.kind = ValueSource::Kind::bits};
  if (node.text == "edges") return {.kind = ValueSource::Kind::edges};
  if (node.items.size() != 2) {
    refuse(node, "'random' is [lo, hi], bits or edges" + did_you_mean(node.text, {"bits", "edges"}));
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
  const std::string& text = as_filled_text(node);
  // Arithmetic is done on integers, so a floating value that contains '/' or '.' must be a plain literal.
  const bool arithmetic = !is_identifier(text) && !(is_floating(type) && text.find_first_of("/.") != std::string::npos);
  return located(node, [&] { return parse_literal(type, arithmetic ? as_number_text(node) : text); });
}

Code as_code(const Yaml& node, const fs::path& case_file) {
  return {as_filled_text(node), Position{case_file.filename(), node.text_start.line, node.text_start.column}};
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

}  // namespace warpcheck
