#include <fmt/format.h>
#include <re2/re2.h>

#include <array>
#include <utility>

#include "hunt/scalar/operation_table.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

bool is_signed_integer(ElementType type) { return name_of(type).starts_with("int"); }

std::string constraint_for(ElementType type) { return size_of(type) == 2 ? "h" : size_of(type) == 4 ? "r" : "l"; }

}  // namespace

Operation& OperationTable::add(const char* idea, ElementType result, ElementType operand, const char* code,
                               Evaluator evaluate) {
  static const RE2 variable(R"(\b[abcr]\b)");
  static const RE2 needless_cast(R"(\bU\(([abc])\))");
  static const std::array aliases{RE2(R"(\bT\b)"), RE2(R"(\bU\b)"), RE2(R"(\bW\b)")};
  std::string text = code;
  if (operand == ElementType::u32 || operand == ElementType::u64) RE2::GlobalReplace(&text, needless_cast, R"(\1)");
  RE2::GlobalReplace(&text, variable, R"($\0)");
  RE2::GlobalReplace(&text, aliases[0], name_of(operand));
  RE2::GlobalReplace(&text, aliases[1], size_of(operand) == 8 ? "uint64_t" : "uint32_t");
  RE2::GlobalReplace(&text, aliases[2], std::to_string(8 * size_of(operand)));
  const std::size_t count = contains(text, "$c") ? 3 : contains(text, "$b") ? 2 : 1;
  return operations_.emplace_back(Operation{idea, result, std::vector(count, operand), text, "", evaluate});
}

Operation& OperationTable::as_ptx(Operation& operation, std::string_view instruction) {
  const ElementType type = operation.operands[0];
  std::string text = replace_all(std::string(instruction), "#",
                                 fmt::format("{}{}", is_signed_integer(type) ? 's' : 'u', 8 * size_of(type)));
  std::vector<std::string> inputs;
  const bool names_its_operands = contains(text, "%");
  if (!names_its_operands) text += " %0";
  for (std::size_t n = 0; n < operation.operands.size(); ++n) {
    if (!names_its_operands) text += fmt::format(", %{}", n + 1);
    inputs.push_back(fmt::format("\"{}\"(${})", constraint_for(type), "abc"[n]));
  }
  // The result may share a register with an operand that a later instruction still reads, and nvcc 12.0 has no `=&`.
  if (contains(text, ";"))
    text = fmt::format("{{ .reg .b{0} t; {1}; mov.b{0} %0, t; }}", 8 * size_of(operation.result),
                       replace_all(text, "%0", "t"));
  if (!text.ends_with('}')) text += ";";
  operation.without_ptx = std::exchange(
      operation.code,
      fmt::format(R"(asm("{}" : "={}"($r) : {});)", text, constraint_for(operation.result), join(inputs, ", ")));
  return operation;
}

const std::vector<Operation>& all_operations() {
  static const std::vector<Operation> operations = [] {
    std::vector<Operation> all;
    OperationTable table(all);
    add_arithmetic(table);
    add_intrinsics(table);
    add_narrow_floats(table);
    for (Operation& operation : all) {
      if (operation.is_narrow()) operation.least_cc = 80;
    }
    return all;
  }();
  return operations;
}

std::uint64_t converted_bits(std::uint64_t bits, ElementType from, ElementType to) {
  const std::size_t unused = 64 - 8 * size_of(from);
  if (is_signed_integer(from)) bits = static_cast<std::int64_t>(bits << unused) >> unused;
  return bits & (~std::uint64_t{0} >> (64 - 8 * size_of(to)));
}

}  // namespace warpcheck
