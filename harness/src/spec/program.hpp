#pragma once

#include <filesystem>

#include "model/case.hpp"
#include "spec/yaml.hpp"

namespace warpcheck {

Program read_program(const Yaml& node, const std::filesystem::path& case_folder);

int read_cuda_error(const Yaml& node);

}  // namespace warpcheck
