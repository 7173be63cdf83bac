#pragma once

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <tuple>

#include "plan/product_source.hpp"
#include "reference/ready_data.hpp"

namespace warpcheck {

// Compiles and computes each of a run's references once, however many toolkits and GPUs need it.
class References {
 public:
  struct Ready {
    ReadyData data;
    ReferenceInputs inputs;
  };

  // One run of the host compiler, which many cases may need.
  struct SharedCompile {
    Digest key;
    std::size_t cases = 0;
    std::function<void()> run;  // each case that needs it gets any exception later, and reports it
  };

  // `cases` are those that will be executed, and `on_cpu` those among them that have a lane on the device `cpu`.
  References(const std::vector<const Case*>& cases, ProductSource& products, const Cache& cache,
             const std::set<const Case*>& on_cpu = {});

  const std::deque<SharedCompile>& compiles() const { return compiles_; }
  std::vector<const SharedCompile*> compiles_of(const Case& instance) const;
  const Ready& compute_once(const Case& instance, const DeviceInfo& device, int cuda_arch, const MacroFlags& macros);
  const Product& cpu_library(const Case& instance, const MacroFlags& macros);
  // Compiles the case's references without computing them. Returns an error if one does not compile.
  std::optional<Verdict> compile(const Case& instance, const MacroFlags& macros);

 private:
  const std::vector<Product>& compiled_batch(std::size_t batch);
  const Product* formulas_of(const Case& instance);

  ProductSource& products_;
  const Cache& cache_;
  std::vector<std::vector<const Case*>> batches_;
  std::map<const Case*, std::pair<std::size_t, std::size_t>> places_;  // each case's batch, and its index in that batch
  std::deque<SharedCompile> compiles_;                                 // those of `batches_` first
  std::map<const Case*, const SharedCompile*> cpu_compiles_;
  CpuWorkers cpu_workers_;
  Memo<std::size_t, std::vector<Product>> formulas_;
  Memo<std::pair<const Case*, MacroFlags>, Product> cpu_libraries_;
  Memo<std::tuple<const Case*, bool, int, int, MacroFlags>, Ready> ready_;
};

}  // namespace warpcheck
