#include "spec/draft.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>
#include <set>

#include "model/element_type.hpp"
#include "spec/data.hpp"
#include "spec/yaml.hpp"
#include "support/number.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

constexpr int draft_side = 32;
constexpr int even_count = draft_side * draft_side;
constexpr int ragged_count = 1000;

// A kernel's parameter declarations and body, as far as they can be found in the source without a preprocessor.
struct WrittenKernel {
  std::vector<std::string> declarations;
  std::string body;
};

WrittenKernel find_written(const KernelInfo& kernel, std::string text) {
  static const RE2 comment(R"(//[^\n]*|/\*(?s:.*?)\*/)", RE2::Latin1);
  static const RE2 template_arguments("<[^<>]*>", RE2::Latin1);
  RE2::GlobalReplace(&text, comment, " ");
  const std::string qualified = kernel.name.substr(0, kernel.name.find('<'));
  const RE2 definition(fmt::format(R"(__global__[^;{{]*?\b{}\s*\(([^;{{]*)\)\s*\{{((?s:.*?))(?:__global__|$))",
                                   RE2::QuoteMeta(qualified.substr(qualified.rfind(':') + 1))),
                       RE2::Latin1);
  std::string parameters;
  WrittenKernel written;
  RE2::PartialMatch(text, definition, &parameters, &written.body);
  while (RE2::GlobalReplace(&parameters, template_arguments, " ") > 0) continue;
  written.declarations = split(parameters, ',');
  if (written.declarations.size() != kernel.parameters.size())
    written.declarations.assign(kernel.parameters.size(), "");
  return written;
}

struct DraftParameter {
  std::string name;
  std::string type;                   // without qualifiers and stars
  std::optional<std::string> scalar;  // the element type, if a case can name it
  int lanes = 1;
  bool pointer = false;
  bool read_only = false;
  bool typed_by_compiler = true;
  std::uint32_t size = 0;

  bool is_integer() const { return !pointer && lanes == 1 && scalar && !is_floating(*element_type_named(*scalar)); }
};

DraftParameter describe_parameter(const Parameter& compiled, std::string declaration) {
  static const RE2 noise(R"(\b(const|volatile|restrict|__restrict|__restrict__|__grid_constant__)\b|std::|\*)");
  static const RE2 declarator(R"(\s*(.*[\s*])(\w+)\s*(\[\w*\])?\s*(?:=.*)?)");
  static const RE2 vector(R"((u?)(char|short|int|long|longlong|float|double|__half|__nv_bfloat16)([1-4])\w*)");
  DraftParameter parameter{.typed_by_compiler = !compiled.type.empty(), .size = compiled.size};
  std::string brackets;
  RE2::FullMatch(replace_all(std::move(declaration), "\n", " "), declarator, &parameter.type, &parameter.name,
                 &brackets);
  parameter.type = parameter.typed_by_compiler ? compiled.type : parameter.type + (brackets.empty() ? "" : "*");
  const auto stars = std::ranges::count(parameter.type, '*');
  parameter.pointer = stars > 0 && compiled.size == sizeof(void*);
  parameter.read_only = contains(parameter.type.substr(0, parameter.type.find('*')), "const");
  RE2::GlobalReplace(&parameter.type, noise, "");
  parameter.type = trim(parameter.type);

  std::string scalar = parameter.type;
  std::string sign;
  if (RE2::FullMatch(parameter.type, vector, &sign, &scalar, &parameter.lanes)) {
    scalar = (sign.empty() ? "" : "unsigned ") + replace_all(scalar, "longlong", "long long");
  }
  if (stars <= 1 && element_type_named(scalar)) parameter.scalar = scalar;
  return parameter;
}

std::vector<DraftParameter> describe_parameters(const KernelInfo& kernel, const WrittenKernel& written) {
  std::vector<DraftParameter> parameters;
  std::set<std::string> taken;
  for (std::size_t n = 0; n < kernel.parameters.size(); ++n) {
    std::string& name = parameters.emplace_back(describe_parameter(kernel.parameters[n], written.declarations[n])).name;
    if (!is_identifier(name)) name = fmt::format("arg{}", n);
    while (is_reserved_name(name) || read_number(name) || !taken.insert(name).second) name += '_';
  }
  return parameters;
}

bool is_square(const WrittenKernel& written) { return contains(written.body, "Idx.y"); }

const DraftParameter* only_size(const WrittenKernel& written, const std::vector<DraftParameter>& parameters) {
  if (is_square(written) || std::ranges::count_if(parameters, &DraftParameter::is_integer) != 1) return nullptr;
  return &*std::ranges::find_if(parameters, &DraftParameter::is_integer);
}

// If the kernel checks its bounds, the count is not a multiple of the block size, so that the check is exercised.
int drafted_count(const WrittenKernel& written, const std::vector<DraftParameter>& parameters) {
  const DraftParameter* size = only_size(written, parameters);
  if (size == nullptr) return even_count;
  const RE2 bound(fmt::format(R"([^<>][<>]=?\s*{}\b)", size->name), RE2::Latin1);
  return RE2::PartialMatch(written.body, bound) ? ragged_count : even_count;
}

std::string buffer_line(const DraftParameter& parameter, int count) {
  if (!parameter.scalar) {
    return fmt::format(
        "  {}: {{type: int, count: {}, fill: 0}}  # stands for {}: give the type and number of its fields\n",
        parameter.name, 16 * count, parameter.type);
  }
  const ElementType type = *element_type_named(*parameter.scalar);
  // Small integers are safe as indices.
  const std::string_view range = is_floating(type) ? "[0.5, 1]" : type == ElementType::boolean ? "bits" : "[1, 15]";
  return fmt::format("  {}: {{type: {}, count: {}, random: {}}}\n", parameter.name, *parameter.scalar,
                     parameter.lanes * count, range);
}

std::string_view drafted_tolerance(const DraftParameter& parameter) {
  const ElementType type = element_type_named(parameter.scalar.value_or("int")).value();
  if (type == ElementType::f32) return "{rel: 1e-5, abs: 1e-6}";
  if (type == ElementType::f64) return "{rel: 1e-13, abs: 1e-14}";
  return is_floating(type) ? "{ulp: 1}" : "{}";
}

std::string drafted_argument(const DraftParameter& parameter, int size) {
  if (parameter.pointer) return parameter.name;
  if (!parameter.scalar) {
    const bool words = parameter.size % 4 == 0;
    return fmt::format("{{{}: [{}]}}", words ? "int" : "char",
                       join(std::vector<std::string>(parameter.size / (words ? 4 : 1), "0"), ", "));
  }
  const ElementType type = *element_type_named(*parameter.scalar);
  const std::string value = is_floating(type) ? "1.5" : size_of(type) == 1 ? "1" : std::to_string(size);
  if (parameter.lanes > 1)
    return fmt::format("{{{}: [{}]}}", *parameter.scalar, join(std::vector(parameter.lanes, value), ", "));
  return parameter.typed_by_compiler ? value : fmt::format("{{{}: {}}}", *parameter.scalar, value);
}

std::string launch_section(const KernelInfo& kernel, const WrittenKernel& written,
                           const std::vector<DraftParameter>& parameters, int count) {
  const int size = only_size(written, parameters) != nullptr ? count : draft_side;
  const auto block = std::min<std::int64_t>(kernel.max_threads.value_or(256), 256);
  std::string text = fmt::format("launch:\n  kernel: {}\n", yaml_scalar(kernel.name));
  text += is_square(written)
              ? fmt::format("  threads: [{0}, {0}]\n  block: [{1}, {1}]\n", draft_side, block < 256 ? 4 : 16)
              : fmt::format("  threads: {}\n  block: {}\n", count, block);
  if (contains(written.body, "extern __shared__")) text += "  shared: 8192\n";
  if (!parameters.empty()) text += "  args:\n";
  for (const DraftParameter& parameter : parameters) {
    text += "    - " + drafted_argument(parameter, size);
    if (!parameter.pointer) text += "  # " + parameter.name;
    if (!parameter.pointer && !parameter.scalar) text += ": list its fields, as in [{int: 3}, {float: 0.5}]";
    text += '\n';
  }
  return text;
}

}  // namespace

std::string draft_case(const KernelInfo& kernel, const DraftSource& source) {
  const WrittenKernel written = find_written(kernel, source.text);
  const std::vector<DraftParameter> parameters = describe_parameters(kernel, written);
  const bool writes =
      std::ranges::any_of(parameters, [](const auto& parameter) { return parameter.pointer && !parameter.read_only; });
  const int count = drafted_count(written, parameters);
  std::string buffers;
  std::string expect;
  for (const DraftParameter& parameter : parameters) {
    if (!parameter.pointer) continue;
    buffers += buffer_line(parameter, count);
    if (!parameter.read_only) expect += fmt::format("  {}: {}\n", parameter.name, drafted_tolerance(parameter));
  }

  std::string text =
      fmt::format("# A draft: the types are the kernel's, but the sizes and values are guesses.\nfiles: [{}]\n",
                  yaml_scalar(source.path));
  std::vector<std::string> flags(source.flags.size());
  std::ranges::transform(source.flags, flags.begin(), yaml_scalar);
  if (!flags.empty()) text += fmt::format("flags: [{}]\n", join(flags, ", "));
  if (!source.target.empty()) text += fmt::format("archs: [{}]\n", source.target);
  const std::string run =
      (buffers.empty() ? "" : "buffers:\n" + buffers) + launch_section(kernel, written, parameters, count);
  if (!writes) {
    return text +
           "# The kernel writes through no argument, so this case only builds it. To run it, name what it writes\n"
           "# under 'symbols' and 'expect', and uncomment:\n" +
           indent(trim(run), "# ") + "\n";
  }
  return text + run +
         "# Compared with the kernel's own source, run on the CPU. To check its logic too, add the right values: expr: "
         "\"...\"\n"
         "expect:\n" +
         expect;
}

}  // namespace warpcheck
