// Produces the text of the files that `warpcheck init` writes.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "model/kernel.hpp"

namespace warpcheck {

std::string_view first_config();
// Maps file names to cases: those that run the CMake or pytest project in this folder, or else one with a small kernel.
std::map<std::string, std::string> first_cases(const std::filesystem::path& project,
                                               const std::filesystem::path& case_folder);

struct DraftSource {
  std::string path;  // as the case should write it
  std::string text;
  std::vector<std::string> flags;
  std::string target;  // if empty, the run's targets apply
};

// Returns the YAML of a case that launches the kernel on random data and compares the results with a run on the CPU.
// The parameters' types come from the compiler; their names and the sizes are guessed from the source text.
std::string draft_case(const KernelInfo& kernel, const DraftSource& source);

}  // namespace warpcheck
