#pragma once

#include <string>

#include "model/toolkit.hpp"
#include "toolchain/build_cache.hpp"

namespace warpcheck {

// Throws a HostError if there is no such compiler.
HostCompiler inspect_host_compiler(const std::string& name, BuildCache& builds);

// Returns the compiler for references and the CPU run: $CXX, or else g++.
HostCompiler default_host_compiler(BuildCache& builds);

// Returns "gcc 12.2.0" or "clang 19.1.7" for the first line of --version, and the same for the comment that such a
// compiler leaves in an object file. It is empty for any other text.
std::string host_compiler_release(std::string_view text);

}  // namespace warpcheck
