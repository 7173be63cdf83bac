#pragma once

#include <span>
#include <string>

#include "hunt/generator/random_kernel.hpp"

namespace warpcheck {

// The elements of an input in constant memory, one for each block.
inline constexpr std::size_t constant_elements = 64;

enum class Spelling { as_generated, without_ptx };

// Returns the CUDA source of the kernels k0, k1 and so on. Each takes its loads, parameters and outputs in the order of
// its values.
std::string source_of(std::span<const RandomKernel> kernels, Spelling spelling = Spelling::as_generated);
inline std::string source_of(const RandomKernel& kernel, Spelling spelling = Spelling::as_generated) {
  return source_of({&kernel, 1}, spelling);
}
std::string kernel_name(std::size_t index);

// Returns the name of an input or an output. Kernels share their variables in constant memory, which is small.
std::string data_name(const RandomKernel& kernel, std::size_t value);

std::string bits_text(ElementType type, std::uint64_t bits);

}  // namespace warpcheck
