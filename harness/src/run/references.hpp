#pragma once

#include <map>
#include <tuple>

#include "plan/product_source.hpp"
#include "reference/ready_data.hpp"
#include "support/work_queue.hpp"

namespace warpcheck {

// Compiles and computes each of a run's references once, however many toolkits and GPUs need it.
class References {
 public:
  struct Ready {
    ReadyData data;
    ReferenceInputs inputs;
  };

  // `cases` are those that will be executed.
  References(const std::vector<const Case*>& cases, ProductSource& products, const Cache& cache);

  // Queues the compilation of all formulas, so that they are ready when a lane needs them.
  void start_compiling(WorkQueue& queue);
  const Ready& compute_once(const Case& instance, const DeviceInfo& device, int cuda_arch);
  const Product& cpu_library(const Case& instance);
  // Compiles the case's references without computing them. Returns an error if one does not compile.
  std::optional<Verdict> compile(const Case& instance);

 private:
  const std::vector<Product>& compiled_batch(std::size_t batch);
  const Product* formulas_of(const Case& instance);

  ProductSource& products_;
  const Cache& cache_;
  std::vector<std::vector<const Case*>> batches_;
  std::map<const Case*, std::pair<std::size_t, std::size_t>> places_;  // each case's batch, and its index in that batch
  Memo<std::size_t, std::vector<Product>> formulas_;
  Memo<const Case*, Product> cpu_libraries_;
  Memo<std::tuple<const Case*, bool, int, int>, Ready> ready_;
};

}  // namespace warpcheck
