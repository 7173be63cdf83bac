// Reads `buffers` and `symbols`, with their expectations.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "model/datum.hpp"
#include "spec/fields.hpp"

namespace warpcheck {

// Returns every datum that the case names. A datum with a mistake is returned too, perhaps with only its name, so that
// references to it cause no further mistakes.
std::vector<Datum> read_data(const Yaml& document, const std::filesystem::path& case_file, Mistakes& mistakes);

// Returns whether the name already has a meaning in the C++ of `expr` and `code`, and so cannot name a datum.
bool is_reserved_name(std::string_view name);

// Returns the index of the named datum. Throws a Mistake at `place` if there is no such datum.
std::size_t datum_index(const std::vector<Datum>& data, std::string_view name, Place place);

}  // namespace warpcheck
