#include "hunt/tensor/kernel.hpp"

#include <algorithm>
#include <map>

#include "hunt/dice.hpp"

namespace warpcheck::tensor {
namespace {

// Tensor cores keep only 14 bits of a sum of fp8 products.
constexpr int largest_sum = 1024;

// Each round reads its matrices this many words further on, and each step's number four more.
constexpr std::size_t words_per_round = 4 * numbers;

}  // namespace

bool TensorKernel::has_loop() const { return std::ranges::count(steps, Section::loop, &Step::section) > 0; }

std::vector<Event> TensorKernel::events() const {
  std::vector<Event> events;
  const auto add = [&](Section section, std::size_t round) {
    const std::array passes{true, round > 0, round + 1 < rounds, round % 2 == 1};
    for (std::size_t n = 0; n < steps.size(); ++n) {
      if (steps[n].section != section || !passes.at(static_cast<std::size_t>(steps[n].guard))) continue;
      for (Storage& place : events.emplace_back(Event{n, round, steps[n].places}).places) {
        if (place.space == 's') place = {'s', (place.index + (place.rotates ? round : 0)) % stages};
      }
    }
  };
  add(Section::before, 0);
  for (std::size_t round = 0; round < rounds; ++round) add(Section::loop, round);
  add(Section::after, has_loop() ? rounds : 0);
  return events;
}

Words TensorKernel::input() const {
  const InputType& element = input_types.at(type);
  Dice dice(input_seed, 0);
  Words words(matrix_words + words_per_round * (most_rounds + 1));
  for (std::uint32_t& word : words) {
    for (std::uint32_t shift = 0; shift < 32; shift += element.bits) {
      word |= dice.any_of(std::array{0U, element.one, element.one, element.two}) << shift;
      if (dice.chance(50)) word ^= element.signs & (~0U >> (32 - element.bits) << shift);
    }
  }
  return words;
}

std::optional<Words> TensorKernel::output() const {
  const Words all_input = input();
  std::map<Storage, Words> values;
  Words output;
  for (const Event& event : events()) {
    const Step& step = steps[event.step];
    const Instruction& instruction = *step.instruction;
    if (instruction.evaluate == nullptr) continue;
    const std::uint32_t* window = &all_input[words_per_round * event.round + 4 * step.number];
    Operands operands{{}, {window, window + matrix_words}, input_types.at(type), columns, step.number, event.round};
    for (std::size_t n = instruction.writes() && !instruction.is_wgmma() ? 1 : 0; n < event.places.size(); ++n) {
      if (!values.contains(event.places[n])) return std::nullopt;
      operands.places.at(n) = values[event.places[n]];
    }
    Words result = instruction.evaluate(operands);
    const auto is_large = [](std::uint32_t sum) { return std::abs(static_cast<int>(sum)) > largest_sum; };
    if (instruction.operands[0] == 'D' && std::ranges::any_of(result, is_large)) return std::nullopt;
    if (instruction.writes()) {
      values[event.places[0]] = std::move(result);
    } else {
      output.insert(output.end(), result.begin(), result.end());
    }
  }
  return output.empty() ? std::nullopt : std::optional(output);
}

}  // namespace warpcheck::tensor
