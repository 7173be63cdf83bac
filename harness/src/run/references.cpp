#include "run/references.hpp"

#include "reference/formula.hpp"

namespace warpcheck {

References::References(const std::vector<const Case*>& cases, ProductSource& products, const Cache& cache)
    : products_(products), cache_(cache), batches_(formula_batches(cases)) {
  for (std::size_t batch = 0; batch < batches_.size(); ++batch) {
    for (std::size_t n = 0; n < batches_[batch].size(); ++n) places_[batches_[batch][n]] = {batch, n};
  }
}

const std::vector<Product>& References::compiled_batch(std::size_t batch) {
  return formulas_.get(batch, [&] { return products_.formulas(batches_[batch]); });
}

void References::start_compiling(WorkQueue& queue) {
  for (std::size_t batch = 0; batch < batches_.size(); ++batch) {
    queue.add([this, batch] {
      try {
        compiled_batch(batch);
      } catch (const std::exception&) {
        return;  // each lane that needs the batch gets the same exception, and reports it
      }
    });
  }
}

const Product& References::cpu_library(const Case& instance) {
  return cpu_libraries_.get(&instance, [&] { return products_.cpu_library(instance); });
}

const References::Ready& References::compute_once(const Case& instance, const DeviceInfo& device, int cuda_arch) {
  const bool runs_on_cpu = needs_cpu_run(instance) && !device.is_cpu();
  const bool sm_count_matters = runs_on_cpu && depends_on_sm_count(instance.launches);
  ReferenceInputs inputs{.cuda_arch = uses_cuda_arch(instance) ? cuda_arch : 0,
                         .sm_count = sm_count_matters ? device.sm_count : 0};
  return ready_.get({&instance, runs_on_cpu, inputs.cuda_arch, inputs.sm_count}, [&] {
    inputs.formulas = formulas_of(instance);
    if (runs_on_cpu) inputs.cpu_library = &cpu_library(instance);
    return Ready{prepare_data(instance, inputs, cache_), inputs};
  });
}

std::optional<Verdict> References::compile(const Case& instance) {
  return compile_error_of(instance,
                          {formulas_of(instance), needs_cpu_run(instance) ? &cpu_library(instance) : nullptr});
}

const Product* References::formulas_of(const Case& instance) {
  const auto place = places_.find(&instance);
  return place == places_.end() ? nullptr : &compiled_batch(place->second.first)[place->second.second];
}

}  // namespace warpcheck
