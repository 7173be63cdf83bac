#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "hunt/scalar/operation.hpp"

namespace warpcheck {

// A loop takes its number of rounds from these bits of its control.
inline constexpr std::size_t most_rounds = 7;

// A value of a generated kernel: an input, a literal, or a statement on values before it.
struct KernelValue {
  enum class Kind {
    load,             // from global memory, with another value in each thread
    constant_memory,  // with another value in each block
    parameter,
    lane,  // threadIdx.x
    literal,
    plain,
    branch,  // the operation if the control is positive, and otherwise the first operand
    loop,    // the operation, fed back into its first operand 0 to 7 times
  };

  Kind kind = Kind::load;
  ElementType type = ElementType::i32;
  std::shared_ptr<const Column> given;  // unless it is a statement
  const Operation* operation = nullptr;
  // Integer operands are converted to the operation's types. The control of a branch or a loop comes last.
  std::vector<std::size_t> operands;
  bool is_output = false;

  bool is_statement() const { return operation != nullptr; }
};

struct RandomKernel {
  std::vector<KernelValue> values;

  std::size_t threads() const { return values.front().given->size(); }
  std::size_t statements() const;
  bool needs_the_warp() const;
  int least_cc() const;

  // Neighbouring statements with one kind and one control share their branch or loop. There an operand that is in the
  // same block has its value of the moment, and takes the place of the feedback. Returns the block that starts here.
  std::vector<std::size_t> block_from(std::size_t first) const;
  // Computes every value in every thread. This is the reference.
  std::vector<Column> evaluate() const;
  // Returns the kernel without the values that no output depends on.
  RandomKernel trimmed() const;
  // Returns the kernel with this one output, and only the values that it depends on.
  RandomKernel slice(std::size_t output) const;
  // Returns the kernel with the inputs of only some threads.
  RandomKernel with_threads(std::size_t first, std::size_t count) const;
  // Returns the ideas of its operations, and whether it changes widths or has branches or loops.
  std::set<std::string> shape() const;
};

// Returns the same kernel for the same seed and index, on any machine.
RandomKernel generate_kernel(std::uint64_t seed, std::uint64_t index);

// Returns the kernels that one step of shrinking leads to, the simplest first. Since each step only rearranges
// operations that are defined for all values, it cannot bring in undefined behaviour.
std::vector<RandomKernel> simpler_than(const RandomKernel& kernel);

GeneratedKernel written(const RandomKernel& kernel);
// Returns only the `code` of written(), which costs far less.
std::string code_of(const RandomKernel& kernel);
// Returns the name of an input or an output. Kernels share their variables in constant memory, which is small.
std::string data_name(const RandomKernel& kernel, std::size_t value);

}  // namespace warpcheck
