#include "spec/data.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <limits>
#include <set>

#include "spec/expectations.hpp"
#include "spec/keys.hpp"
#include "spec/limits.hpp"
#include "spec/values.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

void check_datum_name(const YamlEntry& entry) {
  if (!is_identifier(entry.key)) {
    throw Mistake{entry.place,
                  fmt::format("'{}' is not a C++ name; use letters, digits and _", shorten(entry.key, 60))};
  }
  if (is_reserved_name(entry.key)) throw Mistake{entry.place, fmt::format("the name '{}' is reserved", entry.key)};
}

void read_type(const Yaml& node, Datum& datum) {
  datum.type_name = as_filled_text(node);
  datum.type = as_element_type(datum.type_name, node.place);
}

std::vector<std::uint64_t> read_shape(const Yaml& count) {
  std::vector<std::uint64_t> shape;
  for (const Yaml& extent : as_filled_list(count))
    shape.push_back(as_integer(extent, 1, std::numeric_limits<std::int64_t>::max()));
  return shape;
}

class DataReader {
 public:
  DataReader(const Yaml& document, const fs::path& case_file, Mistakes& mistakes)
      : document_(document), case_file_(case_file), mistakes_(mistakes) {}

  std::vector<Datum> read() {
    mistakes_.attempt(document_, "seed", [&](const Yaml& seed) { seed_ = as_unsigned(seed); });
    for (const YamlEntry& section : document_.entries) {
      if (section.key == "buffers") mistakes_.attempt([&] { read_section(section.value, Datum::Space::buffer); });
      if (section.key == "symbols") mistakes_.attempt([&] { read_section(section.value, Datum::Space::symbol); });
    }
    read_expectations(document_, case_file_, seed_, data_, mistakes_);
    return std::move(data_);
  }

 private:
  void read_section(const Yaml& section, Datum::Space space) {
    for (const YamlEntry& entry : as_map(section)) {
      if (data_.size() >= max_data_a_case) {
        throw Mistake{entry.place, fmt::format("more than {} buffers and symbols", max_data_a_case)};
      }
      if (std::ranges::count(data_, entry.key, &Datum::name) > 0) {
        throw Mistake{entry.place, fmt::format("'{}' names both a buffer and a symbol", entry.key)};
      }
      Datum datum{.name = entry.key, .space = space};
      mistakes_.attempt([&] { check_datum_name(entry); });
      const Yaml* type = entry.value.find("type");
      mistakes_.attempt([&] {
        type != nullptr && type->is_map() ? read_structs(entry.value, datum) : read_datum(entry.value, datum);
      });
      data_.push_back(std::move(datum));
    }
  }

  void read_datum(const Yaml& node, Datum& datum) const {
    check_keys(node, keys::datum);
    read_type(required(node, "type"), datum);
    if (const Yaml* count = node.find("count")) give_shape(datum, read_shape(*count), *count);
    if (const YamlEntry* source = one_of(node, keys::value_source))
      datum.initial = read_source(*source, datum, case_file_, seed_);
    if (datum.shape.empty()) required(node, "count");
  }

  // Adds a datum for each field, and lays the fields out by C's rules.
  void read_structs(const Yaml& node, Datum& structs) {
    check_keys(node, keys::datum);
    const Yaml& type = required(node, "type");
    if (structs.space == Datum::Space::symbol) refuse(type, "only a buffer can have named fields");
    if (type.entries.empty() || data_.size() + type.entries.size() >= max_data_a_case)
      refuse(type,
             fmt::format("a struct needs a field, and a case has at most {} buffers and fields", max_data_a_case));
    std::vector<std::uint64_t> shape = read_shape(required(node, "count"));
    std::uint64_t size = 0;
    std::uint64_t alignment = 1;
    std::string members;
    for (const YamlEntry& entry : type.entries) {
      const Datum& field = data_.emplace_back(read_field(entry, node, structs.name, shape));
      const std::uint64_t length = field.shape.size() > shape.size() ? field.shape.back() : 1;
      size += -size % size_of(field.type);
      structs.fields.push_back({data_.size() - 1, size});
      size += length * size_of(field.type);
      alignment = std::max<std::uint64_t>(alignment, size_of(field.type));
      members += fmt::format(" {} {}{};", field.type_name, entry.key,
                             field.shape.size() > shape.size() ? fmt::format("[{}]", length) : "");
      if (!field.is_output()) structs.initial = {.kind = ValueSource::Kind::fill, .literals = std::string(1, '\0')};
    }
    shape.push_back(size + -size % alignment);
    structs.type = ElementType::u8;
    structs.type_name = "struct {" + members + " }";
    structs.expect.kind = Expectation::Kind::ignored;
    give_shape(structs, shape, node);
  }

  // A field is a type, or a map like a buffer's. Without a source of its own it has that of the buffer.
  Datum read_field(const YamlEntry& entry, const Yaml& buffer, const std::string& buffer_name,
                   std::vector<std::uint64_t> shape) const {
    const Yaml& node = entry.value;
    if (!is_identifier(entry.key)) check_datum_name(entry);
    if (node.is_map()) check_keys(node, keys::datum);
    Datum field{.name = buffer_name + "." + entry.key, .struct_axes = shape.size()};
    read_type(node.is_map() ? required(node, "type") : node, field);
    if (const Yaml* length = node.find("count"))
      shape.push_back(as_integer(*length, 1, std::numeric_limits<int>::max()));
    give_shape(field, std::move(shape), node);
    const YamlEntry* source = one_of(node, keys::value_source);
    if (source == nullptr) source = one_of(buffer, keys::value_source);
    if (source != nullptr) field.initial = read_source(*source, field, case_file_, seed_);
    return field;
  }

  const Yaml& document_;
  const fs::path& case_file_;
  Mistakes& mistakes_;
  std::uint64_t seed_ = 0;
  std::vector<Datum> data_;
};

}  // namespace

bool is_reserved_name(std::string_view name) {
  static const std::set<std::string_view> reserved{
      "i",        "self",     "got",     "cuda_arch", "sm_count", "null",   "NULL",     "nullptr", "true",    "false",
      "and",      "auto",     "bool",    "break",     "case",     "char",   "class",    "const",   "default", "delete",
      "do",       "double",   "else",    "float",     "for",      "if",     "int",      "long",    "new",     "not",
      "operator", "or",       "private", "public",    "register", "return", "short",    "signed",  "static",  "std",
      "switch",   "template", "this",    "union",     "unsigned", "void",   "volatile", "while",   "xor"};
  return reserved.contains(name);
}

std::vector<Datum> read_data(const Yaml& document, const fs::path& case_file, Mistakes& mistakes) {
  return DataReader(document, case_file, mistakes).read();
}

std::size_t datum_index(const std::vector<Datum>& data, std::string_view name, Place place) {
  const auto found = std::ranges::find(data, name, &Datum::name);
  if (found != data.end()) return static_cast<std::size_t>(found - data.begin());
  std::vector<std::string> names(data.size());
  std::ranges::transform(data, names.begin(), &Datum::name);
  throw Mistake{place,
                fmt::format("there is no buffer or symbol '{}'{}", shorten(name, 60), did_you_mean(name, names))};
}

}  // namespace warpcheck
