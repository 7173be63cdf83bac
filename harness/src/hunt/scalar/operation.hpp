#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "hunt/generated_kernel.hpp"

namespace warpcheck {

// The generated kernels run in blocks of one warp.
inline constexpr std::size_t hunt_block = 32;

// Something that a statement can compute. It is defined for all values of its operands.
struct Operation {
  // Names the idea, whatever the types and the spelling. Failures that involve the same ideas are taken for one bug.
  std::string idea;
  ElementType result = ElementType::i32;
  std::vector<ElementType> operands;
  // An expression of $a, $b and $c, or else statements that set $r.
  std::string code;
  std::string without_ptx;  // the same in C++, if `code` is inline PTX
  std::uint64_t (*evaluate)(const std::uint64_t* a, const std::uint64_t* b, const std::uint64_t* c,
                            std::size_t thread) = nullptr;
  int least_cc = 0;
  bool needs_the_warp = false;

  bool is_narrow() const { return idea.starts_with("half-"); }
};

// Returns all operations, the simplest first.
const std::vector<Operation>& all_operations();

// Converts between integer types as C++ does. Bits are kept extended with zeros.
std::uint64_t converted_bits(std::uint64_t bits, ElementType from, ElementType to);

}  // namespace warpcheck
