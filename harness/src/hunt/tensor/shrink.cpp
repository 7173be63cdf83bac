#include <algorithm>
#include <functional>
#include <map>

#include "hunt/tensor/kernel.hpp"

namespace warpcheck::tensor {
namespace {

// Each count matters only where those before it are equal.
using Complexity = std::array<std::size_t, 6>;

Complexity complexity_of(const TensorKernel& kernel) {
  std::size_t work = 0;
  std::size_t in_loop = 0;
  std::size_t rank = 0;
  std::size_t oddities = kernel.type + kernel.stages + kernel.rounds + kernel.blocks_per_sm;
  for (const Step& step : kernel.steps) {
    work += step.instruction->ordering == Ordering::none ? 1 : 0;
    in_loop += step.section == Section::loop ? 1 : 0;
    rank += static_cast<std::size_t>(step.instruction - all_instructions().data());
    oddities += step.number + static_cast<std::size_t>(step.guard);
    for (const Storage& place : step.places) oddities += place.index + (place.rotates ? 1 : 0);
  }
  return {work, kernel.steps.size(), kernel.columns, in_loop, rank, oddities + (kernel.has_fixed_rounds ? 0 : 1)};
}

// Drops the steps whose results no step reads.
void trim(TensorKernel& kernel) {
  const auto is_unread = [&](const Step& step) {
    const auto reads_it = [&](const Step& other) {
      const auto is_same = [&](const Storage& place) {
        return place.space == step.places[0].space && (place.space == 's' || place.index == step.places[0].index);
      };
      return other.instruction->ordering == Ordering::none &&
             std::any_of(other.places.begin() + (other.instruction->writes() ? 1 : 0), other.places.end(), is_same);
    };
    return step.instruction->writes() && std::ranges::none_of(kernel.steps, reads_it);
  };
  for (auto step = kernel.steps.begin(); (step = std::ranges::find_if(kernel.steps, is_unread)) != kernel.steps.end();)
    kernel.steps.erase(step);
}

class Simplifier {
 public:
  explicit Simplifier(const TensorKernel& kernel) : kernel_(kernel) {}

  std::vector<TensorKernel> candidates() {
    drop_steps();
    offer([](TensorKernel& kernel) { kernel.columns = 8; });
    offer([](TensorKernel& kernel) { kernel.columns = std::max<std::size_t>(8, kernel.columns / 2); });
    offer([](TensorKernel& kernel) { kernel.stages = std::max<std::size_t>(1, kernel.stages - 1); });
    offer([](TensorKernel& kernel) { kernel.rounds = std::max<std::size_t>(1, kernel.rounds - 1); });
    offer([](TensorKernel& kernel) { kernel.has_fixed_rounds = true; });
    offer([](TensorKernel& kernel) { kernel.blocks_per_sm = 1; });
    offer([](TensorKernel& kernel) { kernel.type = 0; });
    offer([](TensorKernel& kernel) {
      for (Step& step : kernel.steps) step = {step.instruction, step.places, step.number};
    });
    offer([](TensorKernel& kernel) {
      for (Step& step : kernel.steps) step.number = step.instruction->ordering == Ordering::wait ? step.number : 0;
    });
    for (std::size_t n = 0; n < kernel_.steps.size(); ++n) simplify_step(n);
    std::vector<TensorKernel> kernels;
    for (auto& [complexity, kernel] : offers_) kernels.push_back(std::move(kernel));
    return kernels;
  }

 private:
  // Whatever a change makes illegal is mended before the kernel is weighed, so shrinking cannot bring in a race.
  void offer(const std::function<void(TensorKernel&)>& change) {
    TensorKernel kernel = kernel_;
    change(kernel);
    kernel = synchronised(std::move(kernel));
    const auto complexity = complexity_of(kernel);
    if (complexity < complexity_ && kernel.output()) offers_.emplace(complexity, std::move(kernel));
  }

  void drop_steps() {
    const auto size = std::ssize(kernel_.steps);
    for (std::ptrdiff_t length = 1; length < size; length *= 3) {
      for (std::ptrdiff_t first = 0; first < size; first += length) {
        const auto drop = [&](TensorKernel& kernel) {
          kernel.steps.erase(kernel.steps.begin() + first, kernel.steps.begin() + std::min(size, first + length));
        };
        offer(drop);
        offer([&](TensorKernel& kernel) {
          drop(kernel);
          const std::size_t left = kernel.steps.size();
          trim(kernel);
          if (kernel.steps.size() == left) kernel = kernel_;
        });
      }
    }
    offer([](TensorKernel& kernel) {
      std::erase_if(kernel.steps, [](const Step& step) { return step.instruction->ordering > Ordering::commit; });
    });
  }

  void simplify_step(std::size_t index) {
    const Step& old = kernel_.steps[index];
    const auto offer_with = [&](const std::function<void(Step&)>& change) {
      offer([&](TensorKernel& kernel) {
        change(kernel.steps[index]);
        std::ranges::stable_sort(kernel.steps, {}, &Step::section);
      });
    };
    offer_with([](Step& step) { step.number = 0; });
    offer_with([](Step& step) { step.guard = Guard::always; });
    for (std::size_t n = 0; n < old.places.size(); ++n) {
      offer_with([&](Step& step) { step.places[n].rotates = false; });
      offer_with([&](Step& step) { step.places[n].index = 0; });
    }
    if (old.instruction->ordering != Ordering::none) return;
    for (const Section section : {Section::before, Section::after})
      offer_with([&](Step& step) { step = {step.instruction, step.places, step.number, section}; });
    // The first instruction for some operands is one that every target has.
    for (std::size_t count = 1; count <= old.places.size(); ++count) {
      const auto plainest =
          std::ranges::find(all_instructions(), old.instruction->operands.substr(0, count), &Instruction::operands);
      if (plainest == all_instructions().end() || plainest->queue != Queue::none || plainest->stride > 1) continue;
      offer_with([&](Step& step) {
        step.instruction = &*plainest;
        step.places.resize(count);
      });
    }
  }

  const TensorKernel& kernel_;
  const Complexity complexity_ = complexity_of(kernel_);
  std::multimap<Complexity, TensorKernel> offers_;
};

}  // namespace

std::vector<TensorKernel> simpler_than(const TensorKernel& kernel) { return Simplifier(kernel).candidates(); }

}  // namespace warpcheck::tensor
