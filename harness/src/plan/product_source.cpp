#include "plan/product_source.hpp"

#include <algorithm>

#include "cpu/translation/cpu_library.hpp"
#include "reference/formula_library.hpp"
#include "toolchain/external/kept_build.hpp"
#include "toolchain/kernel_build.hpp"
#include "toolchain/program_build.hpp"

namespace warpcheck {

Product CompiledProducts::code(const Build& build) {
  const Case& instance = *build.cases.at(0);
  if (instance.is_external()) return build_project(build.project_order(), compilers_);
  if (instance.program) return build_program(instance, *build.toolkit, build.target, compilers_, build.threads);
  return build_kernels(instance, *build.toolkit, build.target, compilers_);
}

ExternalBuild CompiledProducts::open(const Build& build) { return open_project(build.project_order(), compilers_); }

std::vector<Product> CompiledProducts::formulas(std::span<const Case* const> batch) {
  return build_formula_libraries(batch, compilers_);
}

Product CompiledProducts::cpu_library(const Case& instance, const MacroFlags& macros) {
  return build_cpu_library(instance, compilers_, cpu_flags_, macros);
}

std::vector<std::vector<const Case*>> formula_batches(const std::vector<const Case*>& cases) {
  constexpr std::size_t largest_batch = 64;
  constexpr std::size_t batches_looked_at = 8;
  std::vector<std::vector<const Case*>> batches;
  for (const Case* instance : cases) {
    if (formulas_of(*instance).empty()) continue;
    const auto recent = std::span(batches).last(std::min(batches.size(), batches_looked_at));
    const auto open = std::ranges::find_if(recent, [&](const std::vector<const Case*>& batch) {
      return batch.size() < largest_batch && can_share_library(*batch[0], *instance);
    });
    (open == recent.end() ? batches.emplace_back() : *open).push_back(instance);
  }
  return batches;
}

}  // namespace warpcheck
