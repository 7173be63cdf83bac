#include "hunt/scalar/random_kernel.hpp"

#include <algorithm>

namespace warpcheck {
namespace {

Column converted(Column column, ElementType from, ElementType to) {
  if (from == to) return column;
  const std::uint64_t sign = std::uint64_t{1} << (8 * size_of(from) - 1);
  const std::uint64_t kept = converted_bits(sign - 1, from, to);
  const std::uint64_t if_negative = converted_bits(sign, from, to);
  for (std::uint64_t& bits : column) bits = (bits & kept) | ((bits & sign) != 0 ? if_negative : 0);
  return column;
}

// `operands` are in the operation's types.
std::uint64_t result_in(std::size_t thread, const Operation& operation, const std::vector<Column>& operands) {
  return operation.evaluate(operands[0].data(), operands[operands.size() / 2].data(), operands.back().data(), thread);
}

std::size_t rounds_of(KernelValue::Kind kind, std::uint64_t control, ElementType type) {
  if (kind == KernelValue::Kind::loop) return control & most_rounds;
  const bool has_top_bit = control >> (8 * size_of(type) - 1) != 0;
  return control != 0 && !(has_top_bit && name_of(type).starts_with("int")) ? 1 : 0;
}

void evaluate_block(const std::vector<std::size_t>& block, const std::vector<KernelValue>& values,
                    std::vector<Column>& columns) {
  const auto operand = [&](const KernelValue& statement, std::size_t n) {
    const std::size_t index = statement.operands[n];
    return converted(columns[index], values[index].type, statement.operation->operands[n]);
  };
  for (const std::size_t index : block) columns[index] = operand(values[index], 0);
  const KernelValue::Kind kind = values[block[0]].kind;
  const std::size_t control = values[block[0]].operands.back();
  for (std::size_t round = 0; round < (kind == KernelValue::Kind::loop ? most_rounds : 1); ++round) {
    for (const std::size_t index : block) {
      const KernelValue& statement = values[index];
      std::vector<Column> operands;
      for (std::size_t n = 0; n < statement.operation->operands.size(); ++n) {
        const bool is_fed_back = n == 0 && std::ranges::count(block, statement.operands[0]) == 0;
        operands.push_back(is_fed_back ? columns[index] : operand(statement, n));
      }
      for (std::size_t thread = 0; thread < operands[0].size(); ++thread) {
        if (kind == KernelValue::Kind::plain || round < rounds_of(kind, columns[control][thread], values[control].type))
          columns[index][thread] = result_in(thread, *statement.operation, operands);
      }
    }
  }
}

}  // namespace

std::size_t RandomKernel::statements() const { return std::ranges::count_if(values, &KernelValue::is_statement); }

bool RandomKernel::needs_the_warp() const {
  return std::ranges::any_of(values, [](const KernelValue& value) {
    return value.kind == KernelValue::Kind::lane || (value.is_statement() && value.operation->needs_the_warp);
  });
}

int RandomKernel::least_cc() const {
  int least = 0;
  for (const KernelValue& value : values) least = std::max(least, value.is_statement() ? value.operation->least_cc : 0);
  return least;
}

std::vector<std::size_t> RandomKernel::block_from(std::size_t first) const {
  std::vector<std::size_t> block{first};
  const KernelValue& head = values[first];
  for (std::size_t n = first + 1; n < values.size() && head.kind != KernelValue::Kind::plain; ++n) {
    if (!values[n].is_statement()) continue;
    if (values[n].kind != head.kind || values[n].operands.back() != head.operands.back()) break;
    block.push_back(n);
  }
  return block;
}

std::vector<Column> RandomKernel::evaluate() const {
  std::vector<Column> columns;
  for (const KernelValue& value : values) columns.push_back(value.is_statement() ? Column() : *value.given);
  for (std::size_t n = 0; n < values.size(); ++n) {
    if (columns[n].empty()) evaluate_block(block_from(n), values, columns);
  }
  return columns;
}

RandomKernel RandomKernel::slice(std::size_t output) const {
  RandomKernel kernel = *this;
  for (std::size_t n = 0; n < values.size(); ++n) kernel.values[n].is_output = n == output;
  return kernel.trimmed();
}

RandomKernel RandomKernel::trimmed() const {
  std::vector<bool> is_needed(values.size());
  for (std::size_t n = values.size(); n-- > 0;) {
    if (values[n].is_output) is_needed[n] = true;
    for (const std::size_t operand : values[n].operands) is_needed[operand] = is_needed[operand] || is_needed[n];
  }
  RandomKernel kernel;
  std::vector<std::size_t> places(values.size());
  for (std::size_t n = 0; n < values.size(); ++n) {
    if (!is_needed[n]) continue;
    places[n] = kernel.values.size();
    for (std::size_t& operand : kernel.values.emplace_back(values[n]).operands) operand = places[operand];
  }
  return kernel;
}

RandomKernel RandomKernel::with_threads(std::size_t first, std::size_t count) const {
  RandomKernel kernel = *this;
  for (KernelValue& value : kernel.values) {
    if (value.given)
      value.given = std::make_shared<Column>(value.given->data() + first, value.given->data() + first + count);
  }
  return kernel;
}

std::set<std::string> RandomKernel::shape() const {
  std::set<std::string> ideas;
  for (const KernelValue& value : values) {
    if (!value.is_statement()) continue;
    if (value.operation->idea != "copy") ideas.insert(value.operation->idea);
    if (value.kind != KernelValue::Kind::plain) ideas.insert(value.kind == KernelValue::Kind::loop ? "loop" : "branch");
    for (std::size_t n = 0; n < value.operation->operands.size(); ++n) {
      const std::size_t from = size_of(values[value.operands[n]].type);
      const std::size_t to = size_of(value.operation->operands[n]);
      if (from != to) ideas.insert(from < to ? "widen" : "narrow");
    }
  }
  return ideas;
}

}  // namespace warpcheck
