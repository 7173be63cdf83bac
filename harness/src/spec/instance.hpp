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

}  // namespace warpcheck
