// Produces the text of the files that `warpcheck init` writes.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "draft/written_source.hpp"
#include "model/kernel.hpp"

namespace warpcheck {

std::string_view first_config();
// Maps file names to cases: those that run the CMake or pytest project in this folder, or else one with a small kernel.
std::map<std::string, std::string> first_cases(const std::filesystem::path& project,
                                               const std::filesystem::path& case_folder);

struct DraftSource {
  const WrittenSource& written;
  std::string path;  // as the case should write it
  std::vector<std::string> flags;
  std::string target;  // if empty, the run's targets apply
};

// Returns the YAML of a case that launches the kernel on random data. The parameters' types come from the compiler, and
// the rest is guessed from the source. The results are compared with a run on the CPU, or with golden files that are
// named after `stem` if `cpu_obstacle` gives a reason why there can be no such run.
std::string draft_case(const KernelInfo& kernel, const DraftSource& source, const std::string& stem,
                       const std::string& cpu_obstacle);

}  // namespace warpcheck
