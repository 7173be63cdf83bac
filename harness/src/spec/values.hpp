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
// Returns the bytes of one element, which is written as a literal or as arithmetic.
std::string as_element(const Yaml& node, ElementType type);
std::uint64_t as_unsigned(const Yaml& node);
Code as_code(const Yaml& node, const std::filesystem::path& case_file);

// Sets the datum's shape and count. Refuses a shape that would take too many bytes.
void give_shape(Datum& datum, std::vector<std::uint64_t> shape, const Yaml& node);

// The key of `entry` must be one of keys::value_source. If the source implies a shape, a datum without a shape takes
// it. Otherwise the two shapes must agree.
ValueSource read_source(const YamlEntry& entry, Datum& datum, const std::filesystem::path& case_file,
                        std::uint64_t seed);

}  // namespace warpcheck
