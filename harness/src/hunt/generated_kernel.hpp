#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "model/element_type.hpp"

namespace warpcheck {

// The bits of each element of an array, or of one value in each thread.
using Column = std::vector<std::uint64_t>;

struct KernelData {
  enum class Role { parameter, constant_memory, input, output, zeroed_output };

  Role role = Role::input;
  std::string name;
  ElementType type = ElementType::u32;
  Column values;  // for an output, the expected ones

  bool is_output() const { return role >= Role::output; }
};

// A kernel of either generator, with all that it takes to run it and to group its failures.
struct GeneratedKernel {
  std::set<std::string> declarations;  // kernels of one source share these
  std::string attributes;              // what stands before its name
  std::string code;                    // what follows its name
  std::string code_for_cpu;            // the same without inline PTX; empty if there is no such spelling
  std::uint32_t grid = 1;
  std::uint32_t block = 1;
  int repeat = 1;
  std::vector<KernelData> data;  // in the order of the parameters

  std::size_t statements = 0;
  std::set<std::string> shape;  // the ideas of its statements
};

enum class Spelling { as_generated, for_cpu };

// Returns the CUDA source of the kernels k0, k1 and so on.
std::string source_of(std::span<const GeneratedKernel> kernels, Spelling spelling = Spelling::as_generated);
inline std::string source_of(const GeneratedKernel& kernel, Spelling spelling = Spelling::as_generated) {
  return source_of({&kernel, 1}, spelling);
}
std::string kernel_name(std::size_t index);

// Returns the keys of a case that launch the kernel, with its inputs and expected values. `index` is its place in the
// source.
std::string execution_keys(const GeneratedKernel& kernel, std::size_t index);

std::string bits_text(ElementType type, std::uint64_t bits);

}  // namespace warpcheck
