#include <algorithm>
#include <cctype>
#include <map>

#include "hunt/dice.hpp"
#include "hunt/tensor/kernel.hpp"
#include "support/text.hpp"

namespace warpcheck::tensor {
namespace {

// Each kernel draws on only some of the instructions, and on few places, so that its steps depend on one another.
class Generator : Dice {
 public:
  Generator(const Dice& dice, const Features& features) : Dice(dice), features_(features) {}

  TensorKernel generate() {
    while (true) {
      choose_mix();
      add_steps();
      if (kernel_.output()) return synchronised(kernel_);
    }
  }

 private:
  bool is_allowed(const Instruction& instruction) const {
    const InputType& type = input_types.at(kernel_.type);
    return instruction.least_cc <= features_.cc && (features_.has_wgmma || !instruction.is_wgmma()) &&
           (instruction.idea != "mma" || !type.is_fp8() || features_.has_fp8_mma) &&
           (!instruction.transposes || type.bits < 32);
  }

  void choose_mix() {
    kernel_ = {.type = below(input_types.size()),
               .columns = any_of(std::array{8U, 8U, 16U, 32U, 64U}),
               .stages = 1 + below(4),
               .rounds = 2 + below(most_rounds - 1),
               .has_fixed_rounds = chance(25),
               .blocks_per_sm = any_of(std::array{1U, 1U, 4U, 6U, 8U}),
               .input_seed = bits()};
    counts_ = {{'a', 1 + below(4)}, {'d', 1 + below(4)}, {'s', kernel_.stages}};
    guard_share_ = any_of(std::array{0, 0, 25});
    rotating_share_ = any_of(std::array{0, 50, 100});
    const int share = any_of(std::array{15, 30, 60});
    mix_.clear();
    products_.clear();
    for (const Instruction& instruction : all_instructions()) {
      const bool is_product = contains(instruction.idea, "mma");
      if (is_allowed(instruction) && chance(is_product ? 50 : share))
        (is_product ? products_ : mix_).push_back(&instruction);
    }
  }

  void add(const Instruction& instruction, Section section, std::optional<Storage> first = {}) {
    Step step{&instruction, {}, below(instruction.ordering == Ordering::wait ? 3 : numbers), section};
    for (const char letter : instruction.operands) {
      const auto space = static_cast<char>(std::tolower(letter));
      step.places.push_back({space, below(counts_[space]), space == 's' && chance(rotating_share_)});
    }
    if (first) step.places[0] = *first;
    if (section == Section::loop && chance(guard_share_))
      step.guard = any_of(std::array{Guard::not_first, Guard::not_last, Guard::odd});
    kernel_.steps.push_back(step);
    // A commit that comes only when it is needed would leave nothing pending.
    if (instruction.ordering == Ordering::none && instruction.queue != Queue::none &&
        instruction.queue != Queue::bulk_loads && chance(75))
      add(ordering_instruction(Ordering::commit, instruction.queue), section);
  }

  // Adds a step that has the place as its only operand, and prefers the instructions of the mix.
  void add_for(const Storage& place, char letter, Section section) {
    const std::string operands(1, letter);
    std::vector<const Instruction*> fitting{&*std::ranges::find(all_instructions(), operands, &Instruction::operands)};
    std::ranges::copy_if(mix_, std::back_inserter(fitting), [&](const Instruction* instruction) {
      return instruction->operands == operands && instruction->ordering == Ordering::none;
    });
    add(*any_of(fitting), section, place);
  }

  void add_steps() {
    if (mix_.empty()) return;
    for (const auto& [space, count] : counts_) {
      for (std::size_t n = 0; n < count; ++n)
        add_for({space, n}, static_cast<char>(std::toupper(space)), Section::before);
    }
    for (const Section section : {Section::before, Section::loop, Section::after}) {
      for (std::size_t count = section == Section::loop ? 2 + below(9) : below(4); count > 0; --count)
        add(*any_of(!products_.empty() && chance(35) ? products_ : mix_), section);
    }
    for (const char space : {'a', 'd'}) {
      for (std::size_t n = 0; n < counts_[space]; ++n) {
        if (chance(space == 'd' ? 85 : 40)) add_for({space, n}, space, Section::after);
      }
    }
  }

  const Features& features_;
  TensorKernel kernel_;
  std::map<char, std::size_t> counts_;  // of the places of each space
  std::vector<const Instruction*> mix_;
  std::vector<const Instruction*> products_;
  int guard_share_ = 0;
  int rotating_share_ = 0;
};

}  // namespace

TensorKernel generate_kernel(std::uint64_t seed, std::uint64_t index, const Features& features) {
  return Generator({seed, index}, features).generate();
}

}  // namespace warpcheck::tensor
