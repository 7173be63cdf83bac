#pragma once

#include <filesystem>
#include <string>

#include "model/case.hpp"
#include "spec/defaults.hpp"
#include "spec/fields.hpp"

namespace warpcheck {

// Reads one instance from a document whose parameters are filled in. The caller must set the instance's `hash`,
// `own_files`, `instantiations` and `file_name`.
Case read_instance(const Yaml& document, const std::filesystem::path& file, std::string name, const Binding& binding,
                   const CaseDefaults& defaults, Mistakes& mistakes);

// Returns a case that has no file, and only the config's `known` entries that cover this name.
Case case_of_known_failures(const std::string& name, const CaseDefaults& defaults);

}  // namespace warpcheck
