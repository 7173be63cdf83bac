#include "spec/launch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "data/literal.hpp"
#include "spec/data.hpp"
#include "spec/keys.hpp"
#include "spec/values.hpp"
#include "support/arithmetic.hpp"
#include "support/files.hpp"
#include "support/number.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// GPU limits are not enforced here but by the build or the driver, since a case may test an invalid launch on purpose.
constexpr std::int64_t largest_extent = std::numeric_limits<std::uint32_t>::max();

std::span<const Yaml> as_dimensions(const Yaml& node) {
  if (as_filled_list(node).size() > 3) refuse(node, "expected a number or [x, y, z]");
  return as_list(node);
}

Extent read_extent(const Yaml& node) {
  Extent extent{1, 1, 1};
  std::ranges::transform(as_dimensions(node), extent.begin(), [](const Yaml& size) {
    return static_cast<std::uint32_t>(as_integer(size, 1, largest_extent));
  });
  return extent;
}

// Returns the size divided by `divisor`, rounded up. The text is a number, or arithmetic if the size uses sm_count.
std::string read_grid_size(const Yaml& size, std::int64_t divisor) {
  if (!contains(as_text(size), "sm_")) {
    const std::int64_t most = std::min(divisor, largest_extent / 2) * largest_extent;
    return std::to_string((as_integer(size, 1, most) - 1) / divisor + 1);
  }
  std::string formula = divisor == 1 ? size.text : fmt::format("(({}) + {}) / {}", size.text, divisor - 1, divisor);
  constexpr std::int64_t typical_sm_count = 132;
  for (const std::string& text : {size.text, formula}) {
    located(size, [&] { return evaluate_arithmetic(text, {{"sm_count", typical_sm_count}}); });
  }
  return formula;
}

Argument read_buffer_argument(const Yaml& node, const std::vector<Datum>& data) {
  const std::string name = node.text.substr(0, identifier_length(node.text));
  const Datum& datum = data[datum_index(data, name, node.place)];
  if (datum.space == Datum::Space::symbol) {
    refuse(node, fmt::format("'{}' is a symbol, which the kernel reads by name; only a buffer can be passed", name));
  }
  Argument argument{.kind = Argument::Kind::buffer, .text = name, .type = datum.type};
  const std::string_view offset = trim(std::string_view(node.text).substr(name.size()));
  if (offset.empty()) return argument;
  if (!offset.starts_with('+')) refuse(node, fmt::format("expected '{0}' or '{0}+offset'", name));
  const std::int64_t elements = located(node, [&] { return evaluate_arithmetic(offset.substr(1)); });
  // A datum that could not be read has a count of 0, and its mistake has been reported already.
  if (datum.count > 0 && static_cast<std::uint64_t>(elements) > datum.count) {
    refuse(node,
           fmt::format("the offset {} is outside '{}', which has {}", elements, name, counted(datum.count, "element")));
  }
  argument.offset = elements;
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

Argument read_argument(const Yaml& node, const std::vector<Datum>& data) {
  if (node.is_map()) {
    if (node.entries.size() != 1) refuse(node, "expected one type and its value, as in {float: 0.5}");
    const YamlEntry& typed = node.entries[0];
    return read_typed_argument(typed.value, as_element_type(typed.key, typed.place));
  }
  if (node.is_list()) {
    Argument structure{.kind = Argument::Kind::structure};
    for (const Yaml& field : as_filled_list(node)) {
      if (structure.fields.emplace_back(read_argument(field, data)).kind != Argument::Kind::number) continue;
      refuse(field, fmt::format("a struct's field needs its type, as in {{int: {}}}", shorten(field.text, 40)));
    }
    return structure;
  }
  const std::string& text = as_filled_text(node);
  if (node.is_null() || text == "null" || text == "nullptr") return {};
  if (std::ranges::count(data, text, &Datum::name) > 0) return read_buffer_argument(node, data);
  if (text == "true" || text == "True") return {.kind = Argument::Kind::number, .text = "1"};
  if (text == "false" || text == "False") return {.kind = Argument::Kind::number, .text = "0"};
  const bool numeric =
      identifier_length(text) == 0 || read_number(text) || text.starts_with("min(") || text.starts_with("max(");
  return numeric ? Argument{.kind = Argument::Kind::number, .text = as_number_text(node)}
                 : read_buffer_argument(node, data);
}

}  // namespace

Launch read_launch(const Yaml& node, const std::vector<Datum>& data) {
  check_keys(node, keys::launch);
  Launch launch;
  const Yaml& kernel = required(node, "kernel");
  launch.kernel = trim(as_filled_text(kernel));
  if (contains(launch.kernel, "<<<") || launch.kernel.find_first_of(";\n") != std::string::npos) {
    refuse(kernel, "'kernel' is the name alone, as in scale or \"ns::scale<float, 4>\"");
  }
  if (const Yaml* block = node.find("block")) launch.block = read_extent(*block);
  if (const YamlEntry* grid = one_of(node, {"grid", "threads"})) {
    const std::span<const Yaml> sizes = as_dimensions(grid->value);
    for (std::size_t axis = 0; axis < sizes.size(); ++axis) {
      launch.grid[axis] = read_grid_size(sizes[axis], grid->key == "threads" ? launch.block[axis] : 1);
    }
  }
  if (const Yaml* args = node.find("args")) {
    const bool lone_null = args->is_null() && !args->text.empty();
    for (const Yaml& item : lone_null ? std::span(args, 1) : as_list(*args))
      launch.args.push_back(read_argument(item, data));
  }
  if (const Yaml* shared = node.find("shared"))
    launch.shared = static_cast<std::uint32_t>(as_integer(*shared, 0, largest_extent));
  if (const Yaml* cluster = node.find("cluster")) launch.cluster = read_extent(*cluster);
  if (const Yaml* cooperative = node.find("cooperative")) launch.cooperative = as_boolean(*cooperative);
  return launch;
}

}  // namespace warpcheck
