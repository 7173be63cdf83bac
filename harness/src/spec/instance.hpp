#pragma once

#include <filesystem>
#include <string>

#include "model/case.hpp"
#include "spec/defaults.hpp"
#include "spec/fields.hpp"

namespace warpcheck {

// One instance, from a document whose parameters are filled in. Its hash, own files and instantiations are left empty.
Case read_instance(const Yaml& document, const std::filesystem::path& file, std::string name, const Binding& binding,
                   const CaseDefaults& defaults, Mistakes& mistakes);

}  // namespace warpcheck
