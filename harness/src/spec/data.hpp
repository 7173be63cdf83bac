// Reads `buffers`, `symbols` and `expect`.
#pragma once

#include <filesystem>
#include <string_view>
#include <vector>

#include "model/datum.hpp"
#include "spec/fields.hpp"

namespace warpcheck {

// Every datum that the case names is there afterwards, if only as a name, so that one mistake does not cause more.
std::vector<Datum> read_data(const Yaml& document, const std::filesystem::path& case_file, Mistakes& mistakes);

// Whether the C++ of `expr` and `code` needs the name for something else.
bool is_reserved_name(std::string_view name);

// Refuses a name that is none of theirs.
std::size_t datum_index(const std::vector<Datum>& data, std::string_view name, Place place);

}  // namespace warpcheck
