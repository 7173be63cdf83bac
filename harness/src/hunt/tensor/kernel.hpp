#pragma once

#include <optional>

#include "hunt/generated_kernel.hpp"
#include "hunt/tensor/instruction.hpp"

// Kernels of tensor-core and asynchronous instructions. Each is one block of PTX, since a compiler's front end may move
// or merge the registers of an instruction that is still running.
namespace warpcheck::tensor {

inline constexpr int least_cc = 80;
inline constexpr std::size_t most_rounds = 7;
inline constexpr std::size_t numbers = 8;

struct Storage {
  char space = 'a';  // as in Instruction::operands
  std::size_t index = 0;
  bool rotates = false;  // a tile that is the next stage in each round

  auto operator<=>(const Storage&) const = default;
};

enum class Section { before, loop, after };

// Every thread takes the same way, as the instructions demand.
enum class Guard { always, not_first, not_last, odd };

struct Step {
  const Instruction* instruction = nullptr;
  std::vector<Storage> places;
  std::size_t number = 0;  // chooses a window, a variant, or how many groups a wait leaves pending
  Section section = Section::before;
  Guard guard = Guard::always;
};

// One execution of a step.
struct Event {
  std::size_t step = 0;
  std::size_t round = 0;
  std::vector<Storage> places;  // none of which rotates
};

struct TensorKernel {
  std::vector<Step> steps;  // in the order of their sections
  std::size_t type = 0;     // in `input_types`
  std::size_t columns = 8;  // of the sums
  std::size_t stages = 1;
  std::size_t rounds = 1;
  bool has_fixed_rounds = true;
  std::size_t blocks_per_sm = 1;  // limits the registers
  std::uint64_t input_seed = 0;

  bool has_loop() const;
  std::vector<Event> events() const;
  Words input() const;
  // This is the reference. Returns nullopt if the kernel reads what it has not written, if a sum grows too large to be
  // exact, or if it has no output.
  std::optional<Words> output() const;
};

// What the target and the toolkit allow.
struct Features {
  int cc = least_cc;
  bool has_wgmma = false;
  bool has_fp8_mma = false;
};

// Returns the same kernel for the same arguments, on any machine.
TensorKernel generate_kernel(std::uint64_t seed, std::uint64_t index, const Features& features);

// Adds the commits, waits, fences and barriers without which the PTX manual leaves the kernel undefined.
TensorKernel synchronised(TensorKernel kernel);

// Returns the legal kernels that one step of shrinking leads to, the simplest first.
std::vector<TensorKernel> simpler_than(const TensorKernel& kernel);

GeneratedKernel written(const TensorKernel& kernel);

}  // namespace warpcheck::tensor
