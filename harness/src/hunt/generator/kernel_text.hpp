#pragma once

#include <string>

#include "hunt/generator/random_kernel.hpp"

namespace warpcheck {

inline constexpr const char* kernel_headers = "#include <cstdint>\n";
// The elements of an input in constant memory, one for each block.
inline constexpr std::size_t constant_elements = 64;

enum class Spelling { as_generated, without_ptx };

// Returns CUDA source. The kernel takes its loads, parameters and outputs in the order of its values.
std::string kernel_text(const RandomKernel& kernel, const std::string& name,
                        Spelling spelling = Spelling::as_generated);

// Returns the name of an input or an output. That of a variable in constant memory starts with the kernel's.
std::string data_name(const RandomKernel& kernel, std::size_t value, const std::string& kernel_name);

std::string bits_text(ElementType type, std::uint64_t bits);

}  // namespace warpcheck
