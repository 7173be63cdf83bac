#include "run/references.hpp"

#include "reference/formula.hpp"
#include "toolchain/kernel_build.hpp"

namespace warpcheck {

References::References(const std::vector<const Case*>& cases, ProductSource& products, const Cache& cache,
                       const std::set<const Case*>& on_cpu)
    : products_(products), cache_(cache), batches_(formula_batches(cases)) {
  const auto add = [&](auto compile) -> SharedCompile& {
    const auto run = [compile] {
      try {
        compile();
      } catch (const std::exception&) {
        return;  // the memo keeps the exception
      }
    };
    return compiles_.emplace_back(SharedCompile{Hasher().add("compile").add(compiles_.size()).digest(), 0, run});
  };
  for (std::size_t batch = 0; batch < batches_.size(); ++batch) {
    add([this, batch] { compiled_batch(batch); }).cases = batches_[batch].size();
    for (std::size_t n = 0; n < batches_[batch].size(); ++n) places_[batches_[batch][n]] = {batch, n};
  }
  // One case of each source builds the CPU library, which the others then find in the cache.
  std::map<Digest, SharedCompile*> by_source;
  for (const Case* instance : cases) {
    const bool has_one_reference = needs_cpu_run(*instance) && instance->compiler_macros.empty();
    if (!has_one_reference && !on_cpu.contains(instance)) continue;
    SharedCompile*& shared = by_source[kernel_build_key(*instance)];
    if (shared == nullptr) shared = &add([this, instance] { cpu_library(*instance, {}); });
    ++shared->cases;
    cpu_compiles_[instance] = shared;
  }
}

const std::vector<Product>& References::compiled_batch(std::size_t batch) {
  return formulas_.get(batch, [&] { return products_.formulas(batches_[batch]); });
}

std::vector<const References::SharedCompile*> References::compiles_of(const Case& instance) const {
  std::vector<const SharedCompile*> needed;
  if (const auto place = places_.find(&instance); place != places_.end())
    needed.push_back(&compiles_[place->second.first]);
  if (const auto found = cpu_compiles_.find(&instance); found != cpu_compiles_.end()) needed.push_back(found->second);
  return needed;
}

const Product& References::cpu_library(const Case& instance, const MacroFlags& macros) {
  return cpu_libraries_.get({&instance, macros}, [&] { return products_.cpu_library(instance, macros); });
}

const References::Ready& References::compute_once(const Case& instance, const DeviceInfo& device, int cuda_arch,
                                                  const MacroFlags& macros) {
  const bool runs_on_cpu = needs_cpu_run(instance) && !device.is_cpu();
  const bool sm_count_matters = runs_on_cpu && depends_on_sm_count(instance.launches);
  ReferenceInputs inputs{.cuda_arch = uses_cuda_arch(instance) ? cuda_arch : 0,
                         .sm_count = sm_count_matters ? device.sm_count : 0};
  return ready_.get({&instance, runs_on_cpu, inputs.cuda_arch, inputs.sm_count, macros}, [&] {
    inputs.formulas = formulas_of(instance);
    if (runs_on_cpu) inputs.cpu_library = &cpu_library(instance, macros);
    return Ready{prepare_data(instance, inputs, cache_, cpu_workers_), inputs};
  });
}

std::optional<Verdict> References::compile(const Case& instance, const MacroFlags& macros) {
  return compile_error_of(instance,
                          {formulas_of(instance), needs_cpu_run(instance) ? &cpu_library(instance, macros) : nullptr});
}

const Product* References::formulas_of(const Case& instance) {
  const auto place = places_.find(&instance);
  return place == places_.end() ? nullptr : &compiled_batch(place->second.first)[place->second.second];
}

}  // namespace warpcheck
