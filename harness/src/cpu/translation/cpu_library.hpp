#pragma once

#include <string>
#include <vector>

#include "model/case.hpp"
#include "toolchain/compilers.hpp"

namespace warpcheck {

// This is the name of the library's file in the product that build_cpu_library() returns.
inline constexpr std::string_view cpu_library_file = "kernels.so";

// Compiles a kernel case's own source for the CPU device. A source that the CPU run does not support fails with
// Cause::needs_gpu, and the log says which line and why. `extra_flags` go to the host compiler.
Product build_cpu_library(const Case& instance, Compilers& compilers, const std::vector<std::string>& extra_flags = {},
                          const MacroFlags& macros = {});

}  // namespace warpcheck
