#include "toolchain/compiled_code.hpp"

#include <set>

#include "support/text.hpp"
#include "toolchain/image.hpp"
#include "toolchain/kernel_build.hpp"
#include "toolchain/kernel_names.hpp"
#include "toolchain/ptxas_report.hpp"

namespace warpcheck {
namespace {

void add_object(const CodeObject& object, const std::multimap<std::string, std::string>& written_names,
                CompiledCode& code) {
  code.ptx_version = std::max(code.ptx_version, object.ptx_version);
  for (KernelInfo kernel : object.kernels) {
    if (code.kernels_by_name.contains(kernel.symbol)) continue;  // a template that two pieces instantiate
    const Demangled cpp = demangle(kernel.symbol);
    if (cpp.parameters && cpp.parameters->size() == kernel.parameters.size()) {
      for (std::size_t n = 0; n < kernel.parameters.size(); ++n) kernel.parameters[n].type = (*cpp.parameters)[n];
    }
    std::set<std::string> names{kernel.symbol, cpp.name};
    for (auto [at, end] = written_names.equal_range(cpp.whole); at != end; ++at) names.insert(at->second);
    for (const std::string& name : names) code.kernels_by_name.emplace(name, code.kernels.size());
    kernel.name = cpp.name;
    code.kernels.push_back(std::move(kernel));
  }
  for (const std::string& symbol : object.variables) {
    const bool is_ours_or_ptxas = contains(symbol, "warpcheck_marker") || symbol.starts_with(".nv.");
    if (is_ours_or_ptxas) continue;
    // A variable can appear more than once: in several pieces, or in both the sm_90 and the sm_90a code.
    const std::string name = demangle(symbol).name;
    const auto [first, last] = code.symbols_by_name.equal_range(name);
    if (std::none_of(first, last, [&](const auto& known) { return known.second == symbol; }))
      code.symbols_by_name.emplace(name, symbol);
  }
}

}  // namespace

std::vector<CompiledCode> code_by_arch(const std::vector<CodeObject>& objects, const std::vector<Arch>& archs,
                                       const std::multimap<std::string, std::string>& written_names,
                                       const std::string& log) {
  std::vector<CompiledCode> all;
  const PtxasReport report(log);
  for (const Arch& arch : archs) {
    CompiledCode& code = all.emplace_back(CompiledCode{.arch = arch});
    std::multimap<std::string, std::string> calls;
    for (const CodeObject& object : objects) {
      if (object.form != arch.form || (object.arch != 0 && object.arch != arch.number)) continue;
      // In sm_90+sm_90a, each has its own code.
      if (object.arch_suffix != arch.suffix &&
          std::ranges::count(archs, Arch{arch.form, arch.number, object.arch_suffix}) > 0 && object.arch != 0)
        continue;
      add_object(object, written_names, code);
      calls.insert(object.calls.begin(), object.calls.end());
    }
    if (arch.form == Arch::Form::ptx) continue;
    for (KernelInfo& kernel : code.kernels) report.describe(kernel, arch.text(), calls);
  }
  return all;
}

KernelBuild read_kernel_build(const Product& product, const std::vector<Arch>& archs,
                              const std::vector<std::string>& instantiations) {
  KernelBuild build;
  std::vector<CodeObject> loadable;
  std::multimap<std::string, std::string> written_names;
  for (const auto& [name, blob] : product.files) {
    const std::string& contents = build.files[name] = read_blob(blob);
    if (name == device_runtime_file) continue;
    for (CodeObject& object : read_image(contents)) {
      // The linker drops the markers, so they are read from the pieces too.
      for (const std::string& symbol : object.variables) {
        const auto marker = marker_in(symbol);
        if (marker && marker->number < instantiations.size())
          written_names.emplace(marker->kernel, instantiations[marker->number]);
      }
      if (name == image_file || object.form == Arch::Form::ptx) loadable.push_back(std::move(object));
    }
  }
  build.code = code_by_arch(loadable, archs, written_names, product.log);
  return build;
}

}  // namespace warpcheck
