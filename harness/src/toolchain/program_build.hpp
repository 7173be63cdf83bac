#pragma once

#include "model/case.hpp"
#include "toolchain/compiled_code.hpp"
#include "toolchain/compilers.hpp"

namespace warpcheck {

// The files of its product: the executable, and "lib/NAME" for each shared library that it was linked against, but
// for the C library and the driver. Those stay where they are until a bundle takes them.
inline constexpr std::string_view program_file = "program";
inline constexpr std::string_view library_folder = "lib";

// Compiles each file of a program case through the cache, `threads` at a time, and links them.
Product build_program(const Case& instance, const Toolkit& toolkit, const Target& target, Compilers& compilers,
                      unsigned threads);

// The kernels that were compiled for a built program, for each arch. Those of its libraries are left out.
std::vector<CompiledCode> read_program_code(const Product& product, const std::vector<Arch>& archs);

}  // namespace warpcheck
