#pragma once

#include <optional>
#include <string>
#include <vector>

namespace warpcheck {

// The host compiler's equivalent of a case's nvcc flags. Flags that only tune the GPU's code are left out.
struct CpuFlags {
  std::string dialect = "-std=gnu++17";
  std::vector<std::string> preprocessor;
  std::optional<std::string> refusal;
};

CpuFlags translate_nvcc_flags(const std::vector<std::string>& flags);

}  // namespace warpcheck
