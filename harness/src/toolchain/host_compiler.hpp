#pragma once

#include <string>

#include "model/toolkit.hpp"
#include "toolchain/build_cache.hpp"

namespace warpcheck {

// Throws a HostError if there is no such compiler.
HostCompiler inspect_host_compiler(const std::string& name, BuildCache& builds);

// Returns the compiler for references and the CPU run: $CXX, or else g++.
HostCompiler default_host_compiler(BuildCache& builds);

}  // namespace warpcheck
