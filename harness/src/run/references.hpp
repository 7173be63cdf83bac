#pragma once

#include <map>
#include <tuple>

#include "plan/product_source.hpp"
#include "reference/ready_data.hpp"
#include "support/work_queue.hpp"

namespace warpcheck {

// The references of a run, each compiled and computed once, however many toolkits and GPUs ask.
class References {
 public:
  struct Ready {
    ReadyData data;
    ReferenceInputs inputs;
  };

  // `cases` are those that will be executed.
  References(const std::vector<const Case*>& cases, ProductSource& products, const Cache& cache);

  // Has the formulas compiled ahead of their use.
  void start_compiling(WorkQueue& queue);
  const Ready& compute_once(const Case& instance, const DeviceInfo& device, int cuda_arch);
  const Product& cpu_library(const Case& instance);

 private:
  const std::vector<Product>& compiled_batch(std::size_t batch);

  ProductSource& products_;
  const Cache& cache_;
  std::vector<std::vector<const Case*>> batches_;
  std::map<const Case*, std::pair<std::size_t, std::size_t>> places_;  // in batches_
  Memo<std::size_t, std::vector<Product>> formulas_;
  Memo<const Case*, Product> cpu_libraries_;
  Memo<std::tuple<const Case*, bool, int, int>, Ready> ready_;
};

}  // namespace warpcheck
