#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/case.hpp"
#include "plan/static_check.hpp"

namespace warpcheck {

struct HostCodeInputs {
  const Case& instance;
  const std::vector<Datum>& data;  // with every reference computed
  const StaticCheck& compiled;
  std::string reference;  // the text that a `check` can call
  // The image to load through the driver. Empty if the kernels stand above this code in the same file.
  std::string module_file;
  int cuda_arch = 0;
  std::optional<int> sm_count;  // if the expected values hold for only one
  Cause sought = Cause::none;
};

// The main() of a kernel case's reproducer, with its helpers and data. Large data goes to files in the folder.
std::string host_code(const HostCodeInputs& inputs, const std::filesystem::path& folder);

}  // namespace warpcheck
