// Finds case files and names them, without reading any.
#pragma once

#include <filesystem>
#include <vector>

#include "model/config.hpp"
#include "spec/case_file.hpp"

namespace warpcheck {

// The config in use, or any warpcheck.yaml.
bool is_config_file(const Config& config, const std::filesystem::path& file);

// The file itself, or the case files below a folder; none if there is no such path.
std::vector<CaseFile> find_case_files(const Config& config, const std::filesystem::path& path);

}  // namespace warpcheck
