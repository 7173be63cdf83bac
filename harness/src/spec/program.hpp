#pragma once

#include <filesystem>

#include "model/case.hpp"
#include "spec/yaml.hpp"

namespace warpcheck {

// `project_folder` is where a command without `data` runs.
Program read_program(const Yaml& node, const std::filesystem::path& case_folder,
                     const std::filesystem::path& project_folder);

// Refuses a regular expression that is malformed or matches anything.
const std::string& as_pattern(const Yaml& node);

int read_cuda_error(const Yaml& node);

}  // namespace warpcheck
