#pragma once

#include <functional>

#include "gpus/gpu_pool.hpp"
#include "model/lane_key.hpp"
#include "model/test_past.hpp"
#include "plan/product_source.hpp"
#include "plan/sharding.hpp"
#include "run/job.hpp"
#include "suites/test_choice.hpp"
#include "toolchain/sanitizer.hpp"

namespace warpcheck {

// Hooks that are called before a job executes and after each of its results. Any thread may call them.
class JobWatcher {
 public:
  virtual ~JobWatcher() = default;
  virtual void before_execution(Job& job) = 0;
  virtual void after_result(const Job& job, const Result& result) = 0;
};

struct RunOptions {
  unsigned jobs = core_count();
  // If set, only lanes for which this returns true are run. Any thread may call it, with a result that has no verdict.
  std::function<bool(const Result& lane)> is_wanted;
  // If set, this narrows the tests of a wanted lane.
  std::function<TestChoice(const Result& lane)> tests_wanted;
  std::optional<Sanitizer> sanitizer;
  std::optional<unsigned> parallel;  // replaces that of each case
  bool spread = false;
  Sharding sharding;
  Pasts pasts;
  JobWatcher* watcher = nullptr;
  bool compiles_all_references = false;  // also for lanes that are only built, as a bundle needs
};

// Callbacks for a run's progress. Any thread may call them.
struct RunObserver {
  std::function<void(std::size_t lanes)> planned;
  std::function<void(std::vector<Result>)> judged;
  std::function<void(const LaneKey&)> suite_ended;    // each of its tests has a result, and none is an error
  std::function<void(std::set<std::string>)> shared;  // see RunPart::sharing_gpus
  std::function<void(const Result& lane, const std::string& package, const std::string& version)> loaded;
};

// Builds and executes each lane of the cases on the pool's devices, and passes results to the observer as they come.
// Builds, references and executions overlap. A fault of the host is an `error` result; a stop signal throws
// Interrupted. The matrix's own devices serve only to resolve `native`.
void run_cases(const std::vector<Case>& cases, const Matrix& matrix, ProductSource& products, const Cache& cache,
               GpuPool& pool, const RunOptions& options, const RunObserver& observer);

}  // namespace warpcheck
