#include "cpu/translation/cpu_preprocessor.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <set>

#include "support/embedded.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// The CUDA toolkit's headers are replaced by empty files, since they serve host code or declare what the prelude does.
// Those listed here would clash with the prelude if found. Any other header is replaced once it is reported missing,
// or is found in a toolkit on the system's include path.
const std::set<std::string> emptied_headers{"cuda.h",
                                            "cuda_runtime.h",
                                            "cuda_runtime_api.h",
                                            "device_functions.h",
                                            "device_launch_parameters.h",
                                            "driver_types.h",
                                            "vector_types.h",
                                            "vector_functions.h",
                                            "mma.h",
                                            "cublas_v2.h"};
constexpr std::size_t max_emptied_headers = 200;

std::optional<std::string> missing_header_in(const std::string& log) {
  static const RE2 missing("fatal error: '?([^/\n][^\n]*?)(?:: No such file or directory|' file not found)",
                           RE2::Latin1);
  std::string name;
  return RE2::PartialMatch(log, missing, &name) && !contains(name, "..") ? std::optional(name) : std::nullopt;
}

// Returns the name under which the first of a toolkit's headers that the text mentions was included. A toolkit's folder
// may be /usr/include itself, so only a file's contents tell whose it is.
std::optional<std::string> toolkit_header_in(const std::string& text, const std::vector<std::string>& system_folders) {
  for (const std::string& folder : system_folders) {
    if (!fs::exists(fs::path(folder) / "cuda_runtime.h")) continue;
    const fs::path real = fs::canonical(folder);
    const RE2 header(fmt::format(R"((?:{}|{})/+([\w./-]+))", RE2::QuoteMeta(folder), RE2::QuoteMeta(real.native())),
                     RE2::Latin1);
    re2::StringPiece rest(text);
    std::set<std::string> seen;
    for (std::string name; RE2::FindAndConsume(&rest, header, &name);) {
      if (seen.insert(name).second && contains(try_read_file(real / name).value_or("").substr(0, 2000), "NVIDIA"))
        return name;
    }
  }
  return std::nullopt;
}

std::optional<std::vector<std::string>> preprocess(const CudaUnits& source, const HostCompiler& host,
                                                   Compilation& compilation) {
  std::vector<std::string> units = source.files;
  if (!source.generated.empty()) units.push_back(compilation.write("source.cu", source.generated));
  std::vector<std::string> common{host.path,
                                  "-E",
                                  source.flags.dialect,
                                  "-w",
                                  "-iquote",
                                  ".",
                                  "-I",
                                  compilation.scratch("runtime/cpu/include"),
                                  "-I",
                                  compilation.scratch("emptied"),
                                  "-include",
                                  compilation.scratch("runtime/cpu/prelude.hpp")};
  if (units.size() > 1) common.emplace_back("-DWARPCHECK_SEVERAL_UNITS");
  common.insert(common.end(), source.flags.preprocessor.begin(), source.flags.preprocessor.end());
  for (std::string& unit : units) {
    std::vector<std::string> words = common;
    words.insert(words.end(), {"-x", "c++", unit, "-o", compilation.scratch("unit.ii")});
    if (!compilation.compile(std::move(words))) return std::nullopt;
    unit = read_file(compilation.scratch("unit.ii"));
  }
  return units;
}

}  // namespace

const Digest& cpu_runtime_digest() {
  static const Digest digest = [] {
    Hasher hasher;
    for (const auto& [name, text] : embedded_files()) {
      if (name.starts_with("runtime/")) hasher.add(name).add(text);
    }
    return hasher.digest();
  }();
  return digest;
}

BuildOutput compile_for_host(const CudaUnits& units, Compilers& compilers,
                             const std::function<BuildOutput(Compilation&, std::vector<std::string>)>& compile) {
  for (std::set<std::string> emptied = emptied_headers;;) {
    Compilation compilation(units.folder, compilers.timeout);
    for (const auto& [name, text] : embedded_files()) {
      if (name.starts_with("runtime/")) compilation.write(std::string(name), text);
    }
    for (const std::string& name : emptied) {
      // Code that includes one of these often relies on it for the 16-bit types.
      const bool brings_halves = name.starts_with("cublas") || name == "mma.h";
      compilation.write("emptied/" + name, brings_halves ? "#include <cuda_fp16.h>\n#include <cuda_bf16.h>\n" : "");
      if (!emptied_headers.contains(name)) compilation.note_inputs({name});
    }
    auto texts = preprocess(units, compilers.host(), compilation);
    const std::string log = texts ? "" : compilation.finish({}).log;
    auto unwanted = toolkit_header_in(texts ? join(*texts, "") : log, compilers.host().include_folders);
    if (!unwanted) unwanted = missing_header_in(log);
    if (unwanted && emptied.insert(*unwanted).second && emptied.size() <= max_emptied_headers) continue;
    return texts ? compile(compilation, std::move(*texts)) : compilation.finish({});
  }
}

}  // namespace warpcheck
