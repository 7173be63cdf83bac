#include <fmt/format.h>

#include <algorithm>

#include "hunt/scalar/random_kernel.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

using Kind = KernelValue::Kind;

// An input in constant memory has an element for each block.
constexpr std::size_t constant_elements = 64;

std::string literal_text(ElementType type, std::uint64_t bits) {
  std::string number = bits_text(type, bits);
  if (is_floating(type)) {
    number += std::string(number.find_first_of(".e") == std::string::npos ? ".0" : "") +
              (type == ElementType::f64 ? "" : "f");
    if (size_of(type) == 2) return fmt::format("{}({})", name_of(type), number);
  } else if (number.starts_with('-') && bits == std::uint64_t{1} << (8 * size_of(type) - 1) && size_of(type) >= 4) {
    return fmt::format("INT{}_MIN", 8 * size_of(type));
  } else if (type != ElementType::i32) {
    return type == ElementType::u32
               ? number + "u"
               : fmt::format("{}({}{})", name_of(type), number, type == ElementType::u64 ? "u" : "");
  }
  return number.starts_with('-') ? "(" + number + ")" : number;
}

class KernelWriter {
 public:
  KernelWriter(const RandomKernel& kernel, Spelling spelling) : kernel_(kernel), spelling_(spelling) {}

  std::string write() {
    for (std::size_t n = 0; n < kernel_.values.size(); ++n) add_value(n);
    for (std::size_t n = 0; n < kernel_.values.size(); ++n) {
      if (!kernel_.values[n].is_statement()) continue;
      const std::vector<std::size_t> block = kernel_.block_from(n);
      add_block(block);
      n = block.back();
    }
    return fmt::format("({}) {{\n  const unsigned i = blockIdx.x * {} + threadIdx.x;\n{}{}}}\n",
                       join(parameters_, ", "), hunt_block, body_, stores_);
  }

 private:
  void add_value(std::size_t index) {
    const KernelValue& value = kernel_.values[index];
    const std::string_view type = name_of(value.type);
    const std::string data = data_name(kernel_, index);
    if (value.kind == Kind::load) parameters_.push_back(fmt::format("const {}* {}", type, data));
    if (value.kind == Kind::parameter) parameters_.push_back(fmt::format("{} {}", type, data));
    uses_.push_back(value.kind == Kind::load              ? data + "[i]"
                    : value.kind == Kind::constant_memory ? data + "[blockIdx.x]"
                    : value.kind == Kind::parameter       ? data
                    : value.kind == Kind::lane            ? fmt::format("{}(threadIdx.x)", type)
                    : value.kind == Kind::literal         ? literal_text(value.type, value.given->front())
                                                          : fmt::format("v{}", ++statements_));
    if (!value.is_output) return;
    parameters_.push_back(fmt::format("{}* {}", type, data));
    stores_ += fmt::format("  {}[i] = {};\n", data, uses_.back());
  }

  std::string operand_text(const KernelValue& statement, std::size_t position) const {
    const std::size_t operand = statement.operands[position];
    const ElementType type = statement.operation->operands[position];
    return kernel_.values[operand].type == type ? uses_[operand] : fmt::format("{}({})", name_of(type), uses_[operand]);
  }

  std::string code_with(std::size_t index, const std::string& first) const {
    const KernelValue& statement = kernel_.values[index];
    std::string code = replace_all(spelling_of(*statement.operation), "$r", uses_[index]);
    for (std::size_t n = 0; n < statement.operation->operands.size(); ++n)
      code = replace_all(code, fmt::format("${}", "abc"[n]), n == 0 ? first : operand_text(statement, n));
    return code;
  }

  void add_block(const std::vector<std::size_t>& block) {
    std::string inside;
    for (const std::size_t index : block) {
      const KernelValue& statement = kernel_.values[index];
      const std::string_view type = name_of(statement.type);
      const std::string& result = uses_[index];
      const std::string first = operand_text(statement, 0);
      const bool is_expression = !contains(spelling_of(*statement.operation), "$r");
      if (statement.kind == Kind::plain) {
        body_ += is_expression ? fmt::format("  const {} {} = {};\n", type, result, code_with(index, first))
                               : fmt::format("  {} {}; {{ {} }}\n", type, result, code_with(index, first));
        return;
      }
      body_ += fmt::format("  {} {} = {};\n", type, result, first);
      const std::string& fed = std::ranges::count(block, statement.operands[0]) > 0 ? first : result;
      // Statements may set their result before they have read their operands.
      inside += is_expression
                    ? fmt::format("    {} = {};\n", result, code_with(index, fed))
                    : fmt::format("    {{ const {} before = {}; {} }}\n", type, fed, code_with(index, "before"));
    }
    const KernelValue& head = kernel_.values[block[0]];
    const std::string& control = uses_[head.operands.back()];
    body_ +=
        fmt::format("  {} {{\n{}  }}\n",
                    head.kind == Kind::branch ? fmt::format("if ({} > 0)", control)
                                              : fmt::format("for (int n = {} & {}; n > 0; --n)", control, most_rounds),
                    inside);
  }

  const std::string& spelling_of(const Operation& operation) const {
    return spelling_ == Spelling::for_cpu && !operation.without_ptx.empty() ? operation.without_ptx : operation.code;
  }

  const RandomKernel& kernel_;
  Spelling spelling_;
  std::vector<std::string> uses_;  // how each value is written as an operand
  std::vector<std::string> parameters_;
  std::string body_;
  std::string stores_;
  int statements_ = 0;
};

}  // namespace

std::string code_of(const RandomKernel& kernel) { return KernelWriter(kernel, Spelling::as_generated).write(); }

GeneratedKernel written(const RandomKernel& kernel) {
  using enum KernelData::Role;
  const auto threads = static_cast<std::uint32_t>(kernel.threads());
  const std::uint32_t block = std::min<std::uint32_t>(threads, hunt_block);
  GeneratedKernel result{.code = code_of(kernel),
                         .code_for_cpu = KernelWriter(kernel, Spelling::for_cpu).write(),
                         .grid = threads / block,
                         .block = block,
                         .statements = kernel.statements(),
                         .shape = kernel.shape()};
  std::vector<Column> columns = kernel.evaluate();
  for (std::size_t n = 0; n < kernel.values.size(); ++n) {
    const KernelValue& value = kernel.values[n];
    if (value.is_statement() && value.operation->is_narrow()) result.declarations.insert("#include <cuda_fp8.h>\n");
    if (value.kind >= Kind::lane && !value.is_output) continue;
    KernelData& data = result.data.emplace_back(KernelData{output, data_name(kernel, n), value.type});
    if (value.kind == Kind::parameter) {
      data.role = parameter;
      data.values = {columns[n][0]};
    } else if (value.kind == Kind::constant_memory) {
      data.role = constant_memory;
      while (data.values.size() < constant_elements)
        data.values.push_back(columns[n][data.values.size() * hunt_block % threads]);
      result.declarations.insert(
          fmt::format("__constant__ {} {}[{}];\n", name_of(value.type), data.name, constant_elements));
    } else {
      data.role = value.is_output ? output : input;
      data.values = std::move(columns[n]);
    }
  }
  return result;
}

std::string data_name(const RandomKernel& kernel, std::size_t value) {
  const Kind kind = kernel.values[value].kind;
  const auto is_alike = [&](const KernelValue& other) {
    return kind >= Kind::plain ? other.is_output : other.kind < Kind::lane;
  };
  const auto number =
      1 + std::count_if(kernel.values.begin(), kernel.values.begin() + static_cast<std::ptrdiff_t>(value), is_alike);
  if (kind == Kind::constant_memory) return fmt::format("x{}_{}", number, name_of(kernel.values[value].type));
  return fmt::format("{}{}", kind >= Kind::plain ? "out" : "x", number);
}

}  // namespace warpcheck
