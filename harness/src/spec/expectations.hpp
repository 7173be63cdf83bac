#pragma once

#include <filesystem>
#include <vector>

#include "model/datum.hpp"
#include "spec/fields.hpp"

namespace warpcheck {

// Decides what each datum must hold after the launches, from `expect`, `reference.run` and `deterministic`.
void read_expectations(const Yaml& document, const std::filesystem::path& case_file, std::uint64_t seed,
                       std::vector<Datum>& data, Mistakes& mistakes);

}  // namespace warpcheck
