#include "model/compiler_macros.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

#include <map>

#include "support/text.hpp"
#include "support/version.hpp"

namespace warpcheck {

MacroNames compiler_macros_in(std::string_view source) {
  static const RE2 macro(R"(\b(__CUDA_ARCH_\w+|__CUDACC_VER_\w+|CUDA(?:RT)?_VERSION)\b)", RE2::Latin1);
  MacroNames names;
  re2::StringPiece rest(source.data(), source.size());
  for (std::string name; RE2::FindAndConsume(&rest, macro, &name);) names.insert(name);
  return names;
}

MacroFlags macro_flags(const MacroNames& names, const std::string& toolkit_version, const std::vector<Arch>& archs,
                       const Arch& arch) {
  if (names.empty()) return {};
  const std::vector<std::string> version = split(toolkit_version + ".0.0", '.');
  const std::string release = std::to_string(1000 * std::stoi(version[0]) + 10 * std::stoi(version[1]));
  const std::string number = std::to_string(10 * arch.number);
  std::set<int> numbers;
  for (const Arch& each : archs) numbers.insert(10 * each.number);
  std::map<std::string, std::string> values{{"__CUDA_ARCH__", number},
                                            {"__CUDA_ARCH_LIST__", fmt::to_string(fmt::join(numbers, ","))},
                                            {"__CUDACC_VER_MAJOR__", version[0]},
                                            {"__CUDACC_VER_MINOR__", version[1]},
                                            {"__CUDACC_VER_BUILD__", version[2]},
                                            {"CUDA_VERSION", release},
                                            {"CUDART_VERSION", release}};
  if (arch.suffix == 'a') values[fmt::format("__CUDA_ARCH_FEAT_SM{}_ALL", arch.number)] = "1";
  if (compare_versions(toolkit_version, "12.9") >= 0) {
    if (arch.suffix == 'a') values["__CUDA_ARCH_SPECIFIC__"] = number;
    if (arch.suffix != '\0') values["__CUDA_ARCH_FAMILY_SPECIFIC__"] = number;
  }
  MacroFlags flags;
  for (const auto& [name, value] : values) {
    if (names.contains(name)) flags.push_back(fmt::format("-D{}={}", name, value));
  }
  return flags;
}

}  // namespace warpcheck
