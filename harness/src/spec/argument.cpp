#include "spec/argument.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/literal.hpp"
#include "spec/data.hpp"
#include "spec/values.hpp"
#include "spec/views.hpp"
#include "support/arithmetic.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"
#include "support/number.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

Argument read_buffer_argument(const Yaml& node, const std::vector<Datum>& data) {
  const std::string name = as_filled_text(node).substr(0, identifier_length(node.text));
  const Datum& datum = data[datum_index(data, name, node.place)];
  if (datum.space == Datum::Space::symbol) {
    refuse(node, fmt::format("'{}' is a symbol, which the kernel reads by name; only a buffer can be passed", name));
  }
  Argument argument{.kind = Argument::Kind::buffer, .text = name, .type = datum.type};
  const std::string_view offset = trim(std::string_view(node.text).substr(name.size()));
  if (offset.empty()) return argument;
  if (!offset.starts_with('+')) refuse(node, fmt::format("expected '{0}' or '{0}+offset'", name));
  const std::int64_t items = located(node, [&] { return evaluate_arithmetic(offset.substr(1)); });
  // A datum that could not be read has a count of 0, and its mistake has been reported already.
  if (datum.count > 0 && static_cast<std::uint64_t>(items) > datum.items()) {
    refuse(node,
           fmt::format("the offset {} is outside '{}', which has {}", items, name, counted(datum.items(), "element")));
  }
  argument.offset = items;
  return argument;
}

Argument read_typed_argument(const Yaml& value, ElementType type) {
  if (!value.is_list()) {
    return {.kind = Argument::Kind::typed,
            .text = decimal_text(type, bytes_of(as_element(value, type)).data()),
            .type = type};
  }
  Argument array{.kind = Argument::Kind::structure};
  for (const Yaml& item : as_filled_list(value)) array.fields.push_back(read_typed_argument(item, type));
  return array;
}

Argument read_view(const Yaml& node, const YamlEntry& entry, const std::vector<Datum>& data) {
  Argument view = read_buffer_argument(entry.value, data);
  const Datum& buffer = data[datum_index(data, view.text, entry.place)];
  if (view.offset != 0 || !buffer.fields.empty())
    refuse(entry.value, fmt::format("'{}' takes a whole buffer of numbers", entry.key));
  view.kind = entry.key == "texture" ? Argument::Kind::texture : Argument::Kind::tensor_map;
  if (buffer.count > 0 && entry.key == "texture") view.texture = read_texture(node, buffer);
  if (buffer.count > 0 && entry.key == "tensor_map") view.tensor_map = read_tensor_map(node, buffer);
  return view;
}

Argument read_pointers(const Yaml& list, std::vector<Datum>& data) {
  Datum table{.name = fmt::format("pointers_{}_{}", list.place.line, data.size()),
              .type = ElementType::u64,
              .type_name = "pointers",
              .initial = {.kind = ValueSource::Kind::fill, .literals = std::string(sizeof(std::uint64_t), '\0')}};
  for (const Yaml& item : as_filled_list(list)) {
    const Argument pointer = read_buffer_argument(item, data);
    const std::size_t index = datum_index(data, pointer.text, item.place);
    table.pointers.push_back({index, data[index].count == 0 ? 0 : pointer.offset * data[index].item_bytes()});
  }
  give_shape(table, {table.pointers.size()}, list);
  return {.kind = Argument::Kind::buffer, .text = data.emplace_back(std::move(table)).name, .type = ElementType::u64};
}

Argument read_map_argument(const Yaml& node, std::vector<Datum>& data) {
  if (const YamlEntry* view = one_of(node, {"tensor_map", "texture"})) return read_view(node, *view, data);
  if (node.entries.size() != 1)
    refuse(node, "expected one type and its value, as in {float: 0.5}, or 'tensor_map', 'texture' or 'pointers'");
  const YamlEntry& entry = node.entries[0];
  if (entry.key == "pointers") return read_pointers(entry.value, data);
  return read_typed_argument(entry.value, as_element_type(entry.key, entry.place));
}

Argument read_struct_argument(const Yaml& node, std::vector<Datum>& data) {
  Argument structure{.kind = Argument::Kind::structure};
  for (const Yaml& field : as_filled_list(node)) {
    const Argument::Kind kind = structure.fields.emplace_back(read_argument(field, data)).kind;
    if (kind == Argument::Kind::number)
      refuse(field, fmt::format("a struct's field needs its type, as in {{int: {}}}", shorten(field.text, 40)));
    if (kind == Argument::Kind::tensor_map)
      refuse(field, "a tensor map cannot be a field, since toolkits differ in how they align it");
  }
  return structure;
}

// Only the kernel's signature tells whether 1/8 is a fraction, so such arithmetic is left until that is known.
std::string read_untyped_number(const Yaml& node) {
  if (!contains(node.text, "/")) {
    try {
      return as_number_text(node);
    } catch (const Mistake&) {  // NOLINT(bugprone-empty-catch): it may yet be arithmetic on real numbers
    }
  }
  located(node, [&] { return evaluate_real_arithmetic(node.text); });
  return node.text;
}

}  // namespace

Argument read_argument(const Yaml& node, std::vector<Datum>& data) {
  if (node.is_map()) return read_map_argument(node, data);
  if (node.is_list()) return read_struct_argument(node, data);
  const std::string& text = as_filled_text(node);
  if (node.is_null() || text == "null" || text == "nullptr") return {};
  const std::string word = text.substr(0, identifier_length(text));
  const bool is_call = text.substr(word.size()).starts_with('(');
  if (!is_call && std::ranges::count(data, word, &Datum::name) > 0) return read_buffer_argument(node, data);
  if (text == "true" || text == "True") return {.kind = Argument::Kind::number, .text = "1"};
  if (text == "false" || text == "False") return {.kind = Argument::Kind::number, .text = "0"};
  const bool numeric = word.empty() || word == "pi" || is_call || read_number(text);
  return numeric ? Argument{.kind = Argument::Kind::number, .text = read_untyped_number(node)}
                 : read_buffer_argument(node, data);
}

}  // namespace warpcheck
