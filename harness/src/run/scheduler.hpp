#pragma once

#include <functional>

#include "plan/product_source.hpp"
#include "run/device_pool.hpp"
#include "run/job.hpp"
#include "run/sanitizer.hpp"

namespace warpcheck {

// Sees jobs before and after they execute. Any thread may call it.
class JobWatcher {
 public:
  virtual ~JobWatcher() = default;
  virtual void before_execution(Job& job) = 0;
  virtual void after_result(const Job& job, const Result& result) = 0;
};

struct RunOptions {
  unsigned jobs = core_count();
  // Leaves out the lanes that it is false for. It sees a result with no verdict, and may be called from any thread.
  std::function<bool(const Result& lane)> is_wanted;
  std::optional<Sanitizer> sanitizer;
  JobWatcher* watcher = nullptr;
};

// Any thread may call these.
struct RunObserver {
  std::function<void(std::size_t lanes)> planned;
  std::function<void(std::vector<Result>)> judged;  // the results of one lane come together
};

// Builds and executes each lane of the cases on the pool's devices, and gives each one's result as it comes. Builds,
// references and executions overlap. A fault of the host is an `error` result; a stop signal throws Interrupted.
// The matrix's own devices serve only to resolve `native`.
void run_cases(const std::vector<Case>& cases, const Matrix& matrix, ProductSource& products, const Cache& cache,
               DevicePool& pool, const RunOptions& options, const RunObserver& observer);

}  // namespace warpcheck
