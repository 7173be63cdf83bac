#include "cpu/translation/cpu_flags.hpp"

#include <array>
#include <string_view>

#include "support/text.hpp"

namespace warpcheck {
namespace {

struct NvccOption {
  std::string_view short_name;
  std::string_view long_name;
  std::string_view host_flag;
};

// A system folder becomes a plain one, because system headers are not rewritten.
constexpr std::array preprocessor_options{
    NvccOption{"-D", "--define-macro", "-D"},
    NvccOption{"-U", "--undefine-macro", "-U"},
    NvccOption{"-I", "--include-path", "-I"},
    NvccOption{"-isystem", "--system-include", "-I"},
    NvccOption{"-include", "--pre-include", "-include"},
};

// Reads `-Dx`, `-D x` and `-D=x` alike, and leaves `at` on the last word that it used.
std::optional<std::string> take_value(const std::vector<std::string>& flags, std::size_t& at,
                                      const NvccOption& option) {
  for (const std::string_view name : {option.long_name, option.short_name}) {
    if (flags[at] == name && at + 1 < flags.size()) return flags[++at];
    if (flags[at].starts_with(name) && flags[at] != name) {
      return flags[at].substr(name.size() + (flags[at][name.size()] == '=' ? 1 : 0));
    }
  }
  return std::nullopt;
}

// nvcc splits a value at commas, unless a backslash escapes them.
std::vector<std::string> listed_values(const std::string& list) {
  std::vector<std::string> values = split(replace_all(list, "\\,", "\n"), ',');
  for (std::string& value : values) value = replace_all(value, "\n", ",");
  return values;
}

void take_flag(const std::vector<std::string>& flags, std::size_t& at, CpuFlags& result) {
  for (const NvccOption& option : preprocessor_options) {
    if (const auto list = take_value(flags, at, option)) {
      for (const std::string& value : listed_values(*list)) {
        result.preprocessor.insert(result.preprocessor.end(), {std::string(option.host_flag), value});
      }
      return;
    }
  }
  if (const auto dialect = take_value(flags, at, {"-std", "--std"})) {
    // The stand-in headers need C++17.
    if (dialect->starts_with("c++2")) result.dialect = "-std=gnu" + dialect->substr(1);
  } else if (const auto list = take_value(flags, at, {"-Xcompiler", "--compiler-options"})) {
    for (const std::string& flag : split(replace_all(*list, " ", ","), ',')) {
      if (flag.size() > 2 && (flag.starts_with("-D") || flag.starts_with("-U") || flag.starts_with("-I"))) {
        result.preprocessor.push_back(flag);
      }
    }
  } else if (take_value(flags, at, {"-optf", "--options-file"})) {
    result.refusal = "the CPU run does not read nvcc's options files";
  } else if (take_value(flags, at, {"-ftz", "--ftz"}) == "true" || flags[at].ends_with("-use_fast_math")) {
    result.refusal = "flushing subnormals to zero (-ftz=true, --use_fast_math) needs a GPU";
  }
}

}  // namespace

CpuFlags translate_nvcc_flags(const std::vector<std::string>& flags) {
  CpuFlags result;
  for (std::size_t at = 0; at < flags.size(); ++at) take_flag(flags, at, result);
  return result;
}

}  // namespace warpcheck
