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

Column result_of(const KernelValue& statement, const std::vector<KernelValue>& values,
                 const std::vector<Column>& columns) {
  const Operation& operation = *statement.operation;
  std::vector<Column> operands;
  for (std::size_t n = 0; n < operation.operands.size(); ++n)
    operands.push_back(
        converted(columns[statement.operands[n]], values[statement.operands[n]].type, operation.operands[n]));
  const auto apply = [&](std::size_t thread) {
    return operation.evaluate(operands[0].data(), operands[operands.size() / 2].data(), operands.back().data(), thread);
  };
  Column result(operands[0].size());
  const Column& control = columns[statement.operands.back()];
  const ElementType control_type = values[statement.operands.back()].type;
  for (std::size_t thread = 0; thread < result.size(); ++thread) {
    if (statement.kind == KernelValue::Kind::plain) {
      result[thread] = apply(thread);
      continue;
    }
    const bool is_negative = converted_bits(control[thread], control_type, ElementType::i64) >> 63 != 0 &&
                             name_of(control_type).starts_with("int");
    const std::uint64_t rounds = statement.kind == KernelValue::Kind::loop ? control[thread] & 3
                                 : control[thread] != 0 && !is_negative    ? 1
                                                                           : 0;
    for (std::uint64_t round = 0; round < rounds; ++round) operands[0][thread] = apply(thread);
    result[thread] = operands[0][thread];
  }
  return result;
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

std::vector<Column> RandomKernel::evaluate() const {
  std::vector<Column> columns;
  columns.reserve(values.size());
  for (const KernelValue& value : values)
    columns.push_back(value.is_statement() ? result_of(value, values, columns) : *value.given);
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

// A compiler that is wrong about one operation's result shows it through many of that result's users, each with a shape
// of its own. A change of width alone makes no other bug either.
std::set<std::string> RandomKernel::family() const {
  static const std::set<std::string> usual{"copy",  "add", "subtract", "negate", "multiply",
                                           "logic", "not", "compare",  "select"};
  const std::string& idea = std::ranges::find_if(values, &KernelValue::is_statement)->operation->idea;
  if (!usual.contains(idea)) return {"from " + idea};
  std::set<std::string> ideas = shape();
  ideas.erase("widen");
  ideas.erase("narrow");
  return ideas;
}

}  // namespace warpcheck
