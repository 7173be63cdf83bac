#include "draft/draft.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <algorithm>

#include "draft/draft_parameter.hpp"
#include "spec/yaml.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

using Kind = DraftParameter::Kind;

struct DraftSizes {
  int threads = 1024;
  int integer = 32;     // the value of each integer argument
  int count = 1 << 17;  // of each buffer; so large that few kernels can index past it
  bool is_square = false;
};

DraftSizes guess_sizes(const WrittenKernel& written, const std::vector<DraftParameter>& parameters) {
  DraftSizes sizes{.is_square = contains(written.code, "Idx . y")};
  const auto integers = std::ranges::count_if(parameters, &DraftParameter::is_integer);
  if (integers > 3) sizes.integer = integers == 4 ? 16 : 8;
  if (sizes.is_square || integers != 1) return sizes;
  // A lone integer is the length. If the kernel checks it, a length that fills no whole block exercises that check.
  const RE2 bound(
      fmt::format(R"([^<>] [<>] ?=? {} )", std::ranges::find_if(parameters, &DraftParameter::is_integer)->name),
      RE2::Latin1);
  const bool is_checked = RE2::PartialMatch(written.code, bound) && !contains(written.code, "__shared__");
  sizes.threads = sizes.integer = is_checked ? 1000 : 1024;
  if (is_checked) sizes.count = sizes.integer;
  return sizes;
}

std::string numbers_text(const DraftNumbers& numbers, const std::string& count) {
  // Small integers are safe as indices.
  const ElementType type = numbers.element();
  return fmt::format("{{type: {},{} random: {}}}", numbers.scalar, count.empty() ? "" : " count: " + count + ",",
                     is_floating(type)              ? "[0.5, 1]"
                     : type == ElementType::boolean ? "bits"
                                                    : "[1, 15]");
}

std::string buffer_text(const DraftParameter& parameter, const DraftSizes& sizes) {
  if (parameter.kind == Kind::tensor_map)
    return " " + numbers_text(*parameter.numbers, "[256, 256]") + "  # The type and the shape are guesses.";
  if (parameter.kind == Kind::texture) {
    std::vector<std::int64_t> shape(std::max(parameter.texture_axes, 1), parameter.texture_axes > 1 ? 32 : 1024);
    if (parameter.numbers->lanes > 1) shape.push_back(parameter.numbers->lanes);
    return " " + numbers_text(*parameter.numbers, fmt::format("{}", shape));
  }
  if (parameter.numbers)
    return " " + numbers_text(*parameter.numbers, std::to_string(parameter.numbers->lanes * sizes.count));
  if (parameter.fields.empty())
    return fmt::format(" {{type: int, count: {}, fill: 0}}  # This stands for {}. Name its fields under 'type'.",
                       16 * sizes.count, parameter.type);
  std::string text = fmt::format("\n    count: {}\n    type:", sizes.count);
  for (const auto& [name, numbers] : parameter.fields)
    text += fmt::format("\n      {}: {}", name,
                        numbers_text(numbers, numbers.lanes > 1 ? std::to_string(numbers.lanes) : ""));
  return text;
}

std::string expectation_line(const std::string& name, ElementType type, const std::string& golden_stem) {
  std::vector<std::string> keys;
  if (!golden_stem.empty()) keys.push_back(fmt::format("golden: {}.{}.npy", golden_stem, name));
  if (is_floating(type))
    keys.emplace_back(type == ElementType::f32   ? "rel: 1e-4, abs: 1e-5"
                      : type == ElementType::f64 ? "rel: 1e-12, abs: 1e-13"
                                                 : "ulp: 2");
  return fmt::format("  {}: {{{}}}\n", name, join(keys, ", "));
}

std::string typed_value(const DraftNumbers& numbers, int integer, bool needs_type) {
  const ElementType type = numbers.element();
  const std::string value = is_floating(type) ? "1.5" : size_of(type) == 1 ? "1" : std::to_string(integer);
  if (numbers.lanes > 1)
    return fmt::format("{{{}: [{}]}}", numbers.scalar, join(std::vector(numbers.lanes, value), ", "));
  return needs_type ? fmt::format("{{{}: {}}}", numbers.scalar, value) : value;
}

std::string argument_text(const DraftParameter& parameter, const DraftSizes& sizes) {
  const std::string& name = parameter.name;
  if (parameter.kind == Kind::buffer) return name;
  if (parameter.kind == Kind::tensor_map)
    return fmt::format("{{tensor_map: {}, box: [64, 64]}}  # Give the kernel's box and swizzle.", name);
  if (parameter.kind == Kind::texture) {
    return fmt::format("{{texture: {}{}{}}}  # The modes are guesses.", name,
                       parameter.numbers->lanes > 1 ? fmt::format(", channels: {}", parameter.numbers->lanes) : "",
                       parameter.texture_axes > 0 ? ", filter: point, address: clamp" : "");
  }
  if (parameter.kind == Kind::pointers) {
    std::vector<std::string> members;
    for (int n = 0; n < 32; ++n) members.push_back(fmt::format("{}+{}", name, n * (sizes.count / 32)));
    return fmt::format("{{pointers: [{}]}}  # The size of the batch is a guess.", join(members, ", "));
  }
  if (parameter.numbers)
    return fmt::format("{}  # {}", typed_value(*parameter.numbers, sizes.integer, !parameter.typed_by_compiler), name);
  std::vector<std::string> fields;
  for (const DraftField& field : parameter.fields) fields.push_back(typed_value(field.numbers, sizes.integer, true));
  if (!fields.empty()) return fmt::format("[{}]  # {}", join(fields, ", "), name);
  const bool words = parameter.size % 4 == 0;
  return fmt::format("{{{}: [{}]}}  # {}: list its fields, as in [x, {{int: 3}}]", words ? "int" : "char",
                     join(std::vector<std::string>(parameter.size / (words ? 4 : 1), "0"), ", "), name);
}

std::string launch_section(const KernelInfo& kernel, const WrittenKernel& written,
                           const std::vector<DraftParameter>& parameters, const DraftSizes& sizes) {
  const auto block = std::min<std::int64_t>(kernel.max_threads.value_or(256), 256);
  std::string text = fmt::format("launch:\n  kernel: {}\n", yaml_scalar(kernel.name));
  text += sizes.is_square
              ? fmt::format("  threads: [32, 32]\n  block: [{0}, {0}]  # Give the shape that the kernel assumes.\n",
                            block < 256 ? 4 : 16)
              : fmt::format("  threads: {}\n  block: {}\n", sizes.threads, block);
  if (contains(written.code, "extern __shared__")) text += "  shared: 32768  # A guess.\n";
  if (contains(written.code, "this_grid")) text += "  cooperative: true\n";
  if (!parameters.empty()) text += "  args:\n";
  for (const DraftParameter& parameter : parameters) text += "    - " + argument_text(parameter, sizes) + "\n";
  return text;
}

std::string reference_advice(const KernelInfo& kernel, const DraftSource& source, const std::string& cpu_obstacle) {
  const std::string version = source.written.cpu_version_of(kernel.name);
  std::string text =
      cpu_obstacle.empty()
          ? "# The results are compared with the kernel's own source, run on the CPU, and the tolerances are guesses.\n"
          : fmt::format(
                "# The kernel cannot run on the CPU: {}\n# So the results are compared with golden files, which "
                "`warpcheck run --update-golden` writes.\n",
                first_line(cpu_obstacle));
  return text + (version.empty()
                     ? "# To check its logic too, give the right values, as in expr: \"...\"\n"
                     : fmt::format("# To check its logic too, add: reference: {{run: \"{}(...)\"}}\n", version));
}

}  // namespace

std::string draft_case(const KernelInfo& kernel, const DraftSource& source, const std::string& stem,
                       const std::string& cpu_obstacle) {
  const WrittenKernel written = source.written.kernel(kernel);
  const std::vector<DraftParameter> parameters = describe_parameters(kernel, written, source.written);
  const DraftSizes sizes = guess_sizes(written, parameters);
  const std::string golden_stem = cpu_obstacle.empty() ? "" : stem;
  std::string buffers;
  std::string expect;
  for (const DraftParameter& parameter : parameters) {
    if (parameter.kind != Kind::value)
      buffers += fmt::format("  {}:{}\n", parameter.name, buffer_text(parameter, sizes));
    if (!parameter.is_written) continue;
    for (const DraftField& field : parameter.fields)
      expect += expectation_line(parameter.name + "." + field.name, field.numbers.element(), golden_stem);
    if (parameter.fields.empty())
      expect +=
          expectation_line(parameter.name, parameter.numbers.value_or(DraftNumbers{"int"}).element(), golden_stem);
  }

  std::string text =
      fmt::format("# A draft: the types are the kernel's, but the sizes and values are guesses.\nfiles: [{}]\n",
                  yaml_scalar(source.path));
  std::vector<std::string> flags(source.flags.size());
  std::ranges::transform(source.flags, flags.begin(), yaml_scalar);
  if (!flags.empty()) text += fmt::format("flags: [{}]\n", join(flags, ", "));
  if (!source.target.empty()) text += fmt::format("archs: [{}]\n", source.target);
  const std::string run =
      (buffers.empty() ? "" : "buffers:\n" + buffers) + launch_section(kernel, written, parameters, sizes);
  if (expect.empty()) {
    return text +
           "# The kernel writes through no argument, so this case only builds it. To run it, name what it writes\n"
           "# under 'symbols' and 'expect', and uncomment:\n" +
           indent(trim(run), "# ") + "\n";
  }
  return text + run + reference_advice(kernel, source, cpu_obstacle) + "expect:\n" + expect;
}

}  // namespace warpcheck
