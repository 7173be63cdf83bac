#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cpu/translation/cpu_flags.hpp"
#include "toolchain/compilation.hpp"
#include "toolchain/compilers.hpp"

namespace warpcheck {

struct CudaUnits {
  fs::path folder;
  std::vector<std::string> files;
  std::string generated;  // one more unit, unless it is empty
  CpuFlags flags;
};

// Preprocesses CUDA source for the host, with the headers of runtime/ in place of the toolkit's. Then passes the text
// of each unit to `compile`, whose result it returns.
BuildOutput compile_for_host(const CudaUnits& units, Compilers& compilers,
                             const std::function<BuildOutput(Compilation&, std::vector<std::string> texts)>& compile);

// Returns a hash of those headers.
const Digest& cpu_runtime_digest();

}  // namespace warpcheck
