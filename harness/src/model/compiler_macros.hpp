#pragma once

#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/target.hpp"

namespace warpcheck {

// By the macros of nvcc, such as __CUDA_ARCH__ and CUDART_VERSION, a source can compute something else for each target
// and toolkit. Its CPU run is then the right reference only if it is compiled with the same values.
using MacroNames = std::set<std::string>;
using MacroFlags = std::vector<std::string>;

MacroNames compiler_macros_in(std::string_view source);

// Returns a -D flag for each of these macros that nvcc defines when it compiles `arch`, which is one of `archs`.
MacroFlags macro_flags(const MacroNames& names, const std::string& toolkit_version, const std::vector<Arch>& archs,
                       const Arch& arch);

}  // namespace warpcheck
