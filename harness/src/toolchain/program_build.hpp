#pragma once

#include "model/case.hpp"
#include "toolchain/compiled_code.hpp"
#include "toolchain/compilers.hpp"

namespace warpcheck {

// The names of the files in a product of build_program(): the executable, and "lib/NAME" for each shared library that
// it needs, except the C library and the driver. The libraries are not copied into the cache; only a bundle copies
// them.
inline constexpr std::string_view program_file = "program";
inline constexpr std::string_view library_folder = "lib";

// Compiles each file of a program case through the cache, `threads` at a time, and links them.
Product build_program(const Case& instance, const Toolkit& toolkit, const Target& target, Compilers& compilers,
                      unsigned threads);

// Returns the kernels of a built program for each arch, leaving out machine code that came from its libraries.
std::vector<CompiledCode> read_program_code(const Product& product, const std::vector<Arch>& archs);

}  // namespace warpcheck
