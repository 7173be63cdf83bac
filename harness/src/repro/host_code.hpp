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
  std::string reference;  // C++ that defines the functions a `check` can call
  // The image to load through the driver. It is empty if the kernels are in the same file as the host code.
  std::string module_file;
  int cuda_arch = 0;
  std::optional<int> sm_count;  // set if the expected values hold only for this number of SMs
  Cause sought = Cause::none;
  bool uses_heap = false;
};

// Returns the main() of a kernel case's reproducer, with its helpers and data. Writes large arrays to `folder`.
std::string host_code(const HostCodeInputs& inputs, const std::filesystem::path& folder);

}  // namespace warpcheck
