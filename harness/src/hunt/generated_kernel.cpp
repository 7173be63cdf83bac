#include "hunt/generated_kernel.hpp"

#include <fmt/format.h>

#include "data/literal.hpp"
#include "support/text.hpp"

namespace warpcheck {

std::string source_of(std::span<const GeneratedKernel> kernels, Spelling spelling) {
  std::set<std::string> declarations;
  std::string text;
  for (std::size_t n = 0; n < kernels.size(); ++n) {
    declarations.insert(kernels[n].declarations.begin(), kernels[n].declarations.end());
    text += fmt::format("extern \"C\" __global__ void {}{}{}", kernels[n].attributes, kernel_name(n),
                        spelling == Spelling::for_cpu ? kernels[n].code_for_cpu : kernels[n].code);
  }
  return "#include <cstdint>\n" + join({declarations.begin(), declarations.end()}, "") + text;
}

std::string kernel_name(std::size_t index) { return fmt::format("k{}", index); }

std::string execution_keys(const GeneratedKernel& kernel, std::size_t index) {
  using enum KernelData::Role;
  std::string symbols;
  std::string buffers;
  std::string expect;
  std::vector<std::string> args;
  for (const KernelData& data : kernel.data) {
    const std::string_view type = name_of(data.type);
    std::vector<std::string> texts;
    for (const std::uint64_t bits : data.values) texts.push_back(bits_text(data.type, bits));
    const std::string values = fmt::format("values: [{}]", join(texts, ", "));
    const std::string count = fmt::format("count: {}", texts.size());
    const auto line = [&](const std::string& keys) {
      return fmt::format("  {}: {{type: {}, {}}}\n", data.name, type, keys);
    };
    // A case runs one block, which reads only the first element.
    if (data.role == constant_memory) symbols += line(count + ", fill: " + texts[0]);
    if (data.role == parameter) args.push_back(fmt::format("{{{}: {}}}", type, texts[0]));
    if (data.role < input) continue;
    args.push_back(data.name);
    buffers += line(data.role == input ? values : data.role == output ? count : count + ", fill: 0");
    if (data.is_output()) expect += fmt::format("  {}: {{{}}}\n", data.name, values);
  }
  return fmt::format("{}buffers:\n{}launch: {{kernel: {}, block: {}, args: [{}]}}\nexpect:\n{}",
                     symbols.empty() ? "" : "symbols:\n" + symbols, buffers, kernel_name(index), kernel.block,
                     join(args, ", "), expect);
}

std::string bits_text(ElementType type, std::uint64_t bits) {
  return decimal_text(type, reinterpret_cast<const std::byte*>(&bits));
}

}  // namespace warpcheck
