// Finds case files and names them, without reading any.
#pragma once

#include <filesystem>
#include <vector>

#include "model/config.hpp"
#include "spec/case_file.hpp"

namespace warpcheck {

// Returns whether the file is the config in use, or is named warpcheck.yaml or warpcheck.yml.
bool is_config_file(const Config& config, const std::filesystem::path& file);

// Returns the file at `path`, or the case files below it if it is a folder. Returns no files if it does not exist.
std::vector<CaseFile> find_case_files(const Config& config, const std::filesystem::path& path);

}  // namespace warpcheck
