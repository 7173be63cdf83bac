#include <algorithm>

#include "hunt/scalar/random_kernel.hpp"

namespace warpcheck {
namespace {

using Kind = KernelValue::Kind;

// Each count matters only where those before it are equal.
struct Complexity {
  std::size_t statements = 0;
  std::size_t outputs = 0;
  std::size_t controls = 0;
  std::size_t operations = 0;  // the statements that do more than convert
  std::size_t ideas = 0;
  std::size_t oddities = 0;  // inputs that are not loads, conversions, and values that are used again
  std::size_t rank = 0;      // of the operations in their table

  auto operator<=>(const Complexity&) const = default;
};

Complexity complexity_of(const RandomKernel& kernel) {
  Complexity total{.statements = kernel.statements(), .ideas = kernel.shape().size()};
  std::vector<bool> is_used(kernel.values.size());
  for (const KernelValue& value : kernel.values) {
    total.outputs += value.is_output ? 1 : 0;
    total.controls += value.kind > Kind::plain ? 1 : 0;
    total.oddities += !value.is_statement() && value.kind != Kind::load ? 1 : 0;
    if (!value.is_statement()) continue;
    total.rank += value.operation - all_operations().data();
    total.operations += value.operation->idea == "copy" ? 0 : 1;
    for (std::size_t n = 0; n < value.operation->operands.size(); ++n) {
      const std::size_t operand = value.operands[n];
      total.oddities +=
          (is_used[operand] ? 1 : 0) + (kernel.values[operand].type != value.operation->operands[n] ? 1 : 0);
      is_used[operand] = true;
    }
  }
  return total;
}

class Simplifier {
 public:
  explicit Simplifier(const RandomKernel& kernel) : kernel_(kernel), columns_(kernel.evaluate()) {}

  // Returns the kernels that one step leads to, the simplest first.
  std::vector<RandomKernel> candidates() {
    for (std::size_t n = 0; n < kernel_.values.size(); ++n) {
      if (kernel_.values[n].is_statement()) simplify_statement(n);
    }
    RandomKernel all_loads = kernel_;
    for (std::size_t n = 0; n < kernel_.values.size(); ++n) {
      if (!kernel_.values[n].is_statement()) all_loads.values[n].kind = Kind::load;
      if (!kernel_.values[n].is_output) offer_with(n, load_of(n, kernel_.values[n].type));
    }
    offer(all_loads);
    std::ranges::stable_sort(offers_, {}, [](const auto& offer) { return offer.first; });
    std::vector<RandomKernel> kernels;
    for (auto& offer : offers_) kernels.push_back(std::move(offer.second));
    return kernels;
  }

 private:
  // The load holds what the value computed, so that whatever triggered the failure still reaches its users.
  KernelValue load_of(std::size_t value, ElementType type) const {
    auto column = std::make_shared<Column>(columns_[value]);
    for (std::uint64_t& bits : *column) bits = converted_bits(bits, kernel_.values[value].type, type);
    return {Kind::load, type, std::move(column)};
  }

  void offer(const RandomKernel& untrimmed) {
    RandomKernel kernel = untrimmed.trimmed();
    if (kernel.statements() == 0) return;
    const Complexity complexity = complexity_of(kernel);
    if (complexity < complexity_ && texts_.insert(code_of(kernel)).second)
      offers_.emplace_back(complexity, std::move(kernel));
  }

  void offer_with(std::size_t index, KernelValue value) {
    RandomKernel kernel = kernel_;
    kernel.values[index] = std::move(value);
    offer(kernel);
  }

  void simplify_statement(std::size_t index) {
    const KernelValue& statement = kernel_.values[index];
    offer(kernel_.slice(index));
    offer_its_last_steps(index);
    KernelValue changed = statement;
    changed.is_output = false;
    offer_with(index, changed);
    changed = statement;
    changed.kind = Kind::plain;
    changed.operands.resize(statement.operation->operands.size());
    offer_with(index, changed);
    for (std::size_t n = 0; n < statement.operands.size(); ++n) simplify_operand(index, n);
    offer_simpler_operations(index, changed);
    offer_conversions(index);
  }

  // Most bugs take only two or three statements, so these candidates save many rounds.
  void offer_its_last_steps(std::size_t index) {
    std::set<std::size_t> kept{index};
    for (int depth = 0; depth < 3; ++depth) {
      RandomKernel kernel = kernel_;
      for (std::size_t n = 0; n < index; ++n) {
        if (kernel.values[n].is_statement() && !kept.contains(n)) kernel.values[n] = load_of(n, kernel.values[n].type);
      }
      offer(kernel.slice(index));
      for (const std::size_t n : std::set(kept))
        kept.insert(kernel_.values[n].operands.begin(), kernel_.values[n].operands.end());
    }
  }

  void simplify_operand(std::size_t index, std::size_t position) {
    const KernelValue& statement = kernel_.values[index];
    const std::size_t operand = statement.operands[position];
    const ElementType type = position < statement.operation->operands.size() ? statement.operation->operands[position]
                                                                             : kernel_.values[operand].type;
    RandomKernel kernel = kernel_;
    for (KernelValue& value : kernel.values) {
      for (std::size_t& other : value.operands) other += other >= index ? 1 : 0;
    }
    kernel.values[index].operands[position] = index;
    kernel.values.insert(kernel.values.begin() + static_cast<std::ptrdiff_t>(index), load_of(operand, type));
    offer(kernel);

    // This passes over the statement that made the operand.
    for (const std::size_t earlier : kernel_.values[operand].operands) {
      const KernelValue& source = kernel_.values[earlier];
      if (source.type != type && (is_floating(source.type) || is_floating(type) || source.kind == Kind::literal))
        continue;
      KernelValue changed = statement;
      changed.operands[position] = earlier;
      offer_with(index, changed);
    }
  }

  // An operation that only happens to be there gives way to a basic one, so that one bug ends in one shape.
  void offer_simpler_operations(std::size_t index, const KernelValue& statement) {
    constexpr std::size_t basic_operations = 8;
    std::size_t basics = 0;
    for (const Operation* other = all_operations().data(); other != statement.operation; ++other) {
      const bool is_same_idea = other->idea == statement.operation->idea;
      if (other->operands[0] != statement.operation->operands[0] || other->result != statement.type) continue;
      if ((++basics > basic_operations && !is_same_idea) || other->operands.size() > statement.operands.size())
        continue;
      for (std::size_t first = 0; first + other->operands.size() <= statement.operands.size(); ++first) {
        KernelValue changed = statement;
        changed.operation = other;
        changed.operands.assign(statement.operands.data() + first,
                                statement.operands.data() + first + other->operands.size());
        offer_with(index, changed);
      }
    }
  }

  // A compiler that is wrong about a value shows it in many a user of that value. A conversion is the plainest of them.
  void offer_conversions(std::size_t index) {
    const KernelValue& statement = kernel_.values[index];
    for (const Operation& copy : all_operations()) {
      if (copy.idea != "copy" || is_floating(statement.type)) continue;
      for (const std::size_t operand : statement.operands) {
        if (kernel_.values[operand].is_statement() && !is_floating(kernel_.values[operand].type))
          offer_with(index, {Kind::plain, copy.result, nullptr, &copy, {operand}, statement.is_output});
      }
    }
  }

  const RandomKernel& kernel_;
  std::vector<Column> columns_;
  Complexity complexity_ = complexity_of(kernel_);
  std::set<std::string> texts_;
  std::vector<std::pair<Complexity, RandomKernel>> offers_;
};

}  // namespace

std::vector<RandomKernel> simpler_than(const RandomKernel& kernel) { return Simplifier(kernel).candidates(); }

}  // namespace warpcheck
