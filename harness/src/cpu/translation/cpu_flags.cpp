#include "cpu/translation/cpu_flags.hpp"

#include <algorithm>
#include <map>

#include "model/flag.hpp"

namespace warpcheck {
namespace {

void add_preprocessor_flag(const Flag& flag, CpuFlags& result) {
  using enum Flag::Kind;
  // A system include folder is passed with -I, because CUDA code in a system header would not be rewritten.
  static const std::map<Flag::Kind, std::string> host_flags{
      {define, "-D"}, {undefine, "-U"}, {include_folder, "-I"}, {system_folder, "-I"}, {forced_include, "-include"}};
  if (!host_flags.contains(flag.kind)) return;
  for (const std::string& value : flag.values())
    result.preprocessor.insert(result.preprocessor.end(), {host_flags.at(flag.kind), value});
}

}  // namespace

CpuFlags translate_nvcc_flags(const std::vector<std::string>& flags) {
  CpuFlags result;
  for (const Flag& flag : parse_flags(flags)) {
    add_preprocessor_flag(flag, result);
    if (flag.kind == Flag::Kind::for_host_compiler) {
      for (const Flag& inner : flag.forwarded()) {
        if (inner.is({Flag::Kind::define, Flag::Kind::undefine, Flag::Kind::include_folder}))
          std::ranges::copy(inner.words, std::back_inserter(result.preprocessor));
      }
    }
    // Only a dialect newer than the default is passed on, because the headers in runtime/cpu/ need at least C++17.
    if (flag.kind == Flag::Kind::dialect && flag.value.starts_with("c++2"))
      result.dialect = "-std=gnu" + flag.value.substr(1);
    if (flag.kind == Flag::Kind::options_file) result.refusal = "the CPU run does not read nvcc's options files";
    if (flag.flushes_subnormals())
      result.refusal = "flushing subnormals to zero (-ftz=true, --use_fast_math) needs a GPU";
  }
  return result;
}

}  // namespace warpcheck
