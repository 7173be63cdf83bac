#include <re2/re2.h>

#include "support/errors.hpp"
#include "support/text.hpp"
#include "toolchain/image.hpp"

namespace warpcheck {
namespace {

// ".param .align 8 .b8 name[16]" is 16 bytes.
Parameter ptx_parameter(const std::string& declaration) {
  static const RE2 type(R"(\.[usfb](\d{1,3})\b)");
  static const RE2 length(R"(\[(\d{1,6})\])");
  std::uint32_t bits = 64;
  std::uint32_t count = 1;
  RE2::PartialMatch(declaration, type, &bits);
  RE2::PartialMatch(declaration, length, &count);
  return {bits / 8 * count, {}};
}

std::optional<std::int64_t> ptx_launch_bounds(const std::string& directives) {
  static const RE2 bounds(R"(\.(?:maxntid|reqntid)\s+(\d{1,4})\s*(?:,\s*(\d{1,4})\s*)?(?:,\s*(\d{1,4}))?)");
  std::string x;
  std::string y;
  std::string z;
  if (!RE2::PartialMatch(directives, bounds, &x, &y, &z)) return std::nullopt;
  return std::stoll(x) * (y.empty() ? 1 : std::stoll(y)) * (z.empty() ? 1 : std::stoll(z));
}

}  // namespace

CodeObject read_ptx(std::string_view ptx) {
  static const RE2 comment(R"(//[^\n]*|(?s:/\*.*?\*/))", RE2::Latin1);
  static const RE2 version(R"(\.version\s+(\d+\.\d+))", RE2::Latin1);
  static const RE2 entry(R"(\.entry\s+([\w$%]+)\s*(?:\(([^)]*)\))?([^{;]*)\{)", RE2::Latin1);
  static const RE2 variable(
      R"((?:^|[\s;])\.(?:global|const)\s+(?:\.attribute\([^)]*\)\s*|\.align\s+\d+\s+|\.\w+\s+)+([\w$%]+)\s*[\[=;,])",
      RE2::Latin1);
  // Under -rdc, .extern variables are defined in another file, so their declarations are ignored.
  static const RE2 declared_variable(R"(\.extern\s+\.(?:global|const)\s[^;]*;)", RE2::Latin1);

  std::string text(ptx);
  RE2::GlobalReplace(&text, comment, "");
  RE2::GlobalReplace(&text, declared_variable, "");
  CodeObject object{.form = Arch::Form::ptx};
  if (!RE2::PartialMatch(text, version, &object.ptx_version)) throw HostError("a compiled image holds damaged PTX");

  static const RE2 function_with_stack(R"(\.func\s[^;]*\{\s*\.local\s)", RE2::Latin1);
  const bool has_functions_and_stack = RE2::PartialMatch(text, function_with_stack);
  const bool has_scratch_memory = contains(text, ".shared") || contains(text, ".local");
  re2::StringPiece rest(text);
  for (std::string name, parameters, directives; RE2::FindAndConsume(&rest, entry, &name, &parameters, &directives);) {
    KernelInfo& kernel =
        object.kernels.emplace_back(KernelInfo{.symbol = name, .max_threads = ptx_launch_bounds(directives)});
    kernel.callees_use_stack = has_functions_and_stack;
    kernel.uses_scratch_memory = has_scratch_memory;
    for (const std::string& declaration : split(trim(parameters), ','))
      kernel.parameters.push_back(ptx_parameter(declaration));
  }
  rest = text;
  for (std::string name; RE2::FindAndConsume(&rest, variable, &name);) object.variables.push_back(name);
  return object;
}

}  // namespace warpcheck
