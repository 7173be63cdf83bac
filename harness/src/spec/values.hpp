// Reads where a datum's values come from.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

#include "model/datum.hpp"
#include "spec/yaml.hpp"

namespace warpcheck {

ElementType as_element_type(const std::string& name, Place place);
// Returns the bytes of one element, which is written as a literal or as integer arithmetic.
std::string as_element(const Yaml& node, ElementType type);
Code as_code(const Yaml& node, const std::filesystem::path& case_file);

struct WrittenValues {
  ValueSource source;
  std::vector<std::uint64_t> shape;  // empty unless the source implies one
};

// The key of `entry` must be one of keys::value_source.
WrittenValues read_values(const YamlEntry& entry, const Datum& datum, const std::filesystem::path& case_file,
                          std::uint64_t seed);

}  // namespace warpcheck
