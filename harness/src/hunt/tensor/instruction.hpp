#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace warpcheck::tensor {

// A kernel runs in one block of one warpgroup.
inline constexpr std::size_t threads = 128;

// A matrix of inputs has 64 rows of 32 bytes. In memory it is cut into blocks of 8 rows of 16 bytes, first along the
// rows. In registers, each warp holds four such blocks in the same order, each block in one register.
inline constexpr std::size_t matrix_words = 512;

// A matrix of inputs, or else 64 rows of sums, as integers and register by register.
using Words = std::vector<std::uint32_t>;

// An element is a whole number from -3 to 2, so every product is exact in each of these.
struct InputType {
  std::string_view name;
  std::uint32_t bits = 0;
  std::uint32_t one = 0;
  std::uint32_t two = 0;
  std::uint32_t signs = 0;  // of all elements of a word; for integers all bits

  bool is_integer() const { return one == 1; }
  bool is_fp8() const { return bits == 8 && !is_integer(); }
};

inline constexpr std::array<InputType, 6> input_types{{{"f16", 16, 0x3c00, 0x4000, 0x8000'8000},
                                                       {"bf16", 16, 0x3f80, 0x4000, 0x8000'8000},
                                                       {"s8", 8, 1, 2, 0xffff'ffff},
                                                       {"tf32", 32, 0x3f80'0000, 0x4000'0000, 0x8000'0000},
                                                       {"e4m3", 8, 0x38, 0x40, 0x8080'8080},
                                                       {"e5m2", 8, 0x3c, 0x40, 0x8080'8080}}};

// What one execution of an instruction reads.
struct Operands {
  std::array<Words, 4> places;  // as they were before it
  Words window;                 // its matrix of the kernel's input
  const InputType& type;
  std::size_t columns = 0;
  std::size_t number = 0;
  std::size_t round = 0;
};

// Where an instruction waits while it runs on its own.
enum class Queue { none, wgmma, copies, bulk_loads, bulk_stores };

enum class Ordering { none, commit, wait, barrier, proxy_fence, wgmma_fence };

struct Instruction {
  std::string idea;  // for a failure's shape; empty for what every kernel needs
  // A letter for each operand: `a` for inputs in registers, `d` for sums, `s` for a tile of shared memory. The first is
  // a capital if it is written.
  std::string operands;
  // PTX with the placeholders of ptx.cpp. What stands between two `|` is repeated for each register, or each `stride`.
  std::string code;
  // Returns the first operand's new value, or else what is added to the kernel's output.
  Words (*evaluate)(const Operands&) = nullptr;
  int least_cc = 80;
  Queue queue = Queue::none;  // that it joins, commits or waits for
  Ordering ordering = Ordering::none;
  std::size_t stride = 1;
  bool transposes = false;  // in units of 16 bits

  bool writes() const { return !operands.empty() && operands[0] < 'a'; }
  bool is_wgmma() const { return queue == Queue::wgmma || ordering == Ordering::wgmma_fence; }
};

// Returns all instructions, the simplest first.
const std::vector<Instruction>& all_instructions();
const Instruction& ordering_instruction(Ordering ordering, Queue queue = Queue::none);

}  // namespace warpcheck::tensor
