#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "model/config.hpp"
#include "spec/own_files.hpp"

namespace warpcheck {

struct CaseFile {
  std::string name;
  std::filesystem::path path;  // absolute
};

// Returns every instance of the file. Throws an InputError with a line for each mistake.
std::vector<Case> read_case_file(const Config& config, const CaseFile& file, FileIndex& index);

}  // namespace warpcheck
