#pragma once

#include <atomic>

#include "run/scheduler.hpp"
#include "run/suite_job.hpp"
#include "support/errors.hpp"
#include "support/interrupt.hpp"
#include "support/memory_budget.hpp"
#include "support/work_queue.hpp"

namespace warpcheck {

// Executes the jobs that are ready, on one thread for each device, and passes on all results.
class Dispatcher {
 public:
  Dispatcher(ProductSource& products, GpuPool& pool, const RunOptions& options, const RunObserver& observer,
             const Cache& cache);
  Dispatcher(const Dispatcher&) = delete;
  Dispatcher& operator=(const Dispatcher&) = delete;
  ~Dispatcher();

  // `memory` is held until the job has ended.
  void send(const std::shared_ptr<Job>& job, const MemoryBudget::Share& memory);
  void finish();

  void report(const Job& job, Verdict verdict) const;
  // Runs one step of the jobs. If the step throws, each job ends as error/host (or keeps its skip) and the run goes on.
  void guarded(const auto& jobs, const auto& step) const {
    if (stop_requested()) throw Interrupted();
    try {
      step();
    } catch (const LateInputError&) {
      throw;
    } catch (const std::exception& error) {
      for (const Job& job : jobs) report(job, job.lane.skip.value_or(Verdict::unknown(Cause::host, error.what())));
    }
  }

 private:
  struct Queue {
    std::atomic<int> own_jobs = 0;  // waiting or running
    std::atomic<bool> is_lost = false;
    std::optional<WorkQueue> work{std::in_place, 1};
  };

  void report(const Job& job, Result result) const;
  const CasePast& past_of(const Job& job) const;
  void enqueue(const Lane& lane, WorkQueue::Task task);
  void offer_to_all(const std::shared_ptr<Job>& job, const std::vector<Lane>& lanes, const MemoryBudget::Share& memory);
  void execute(Job& job, Dealer* dealer = nullptr);
  void execute_kernels(const Job& job);
  void execute_program(const Job& job, Dealer* dealer);
  SuiteOrder order_for(const Job& job, Dealer* dealer);
  fs::path watcher();
  const Sanitizer* sanitizer() const { return options_.sanitizer ? &*options_.sanitizer : nullptr; }

  ProductSource& products_;
  GpuPool& pool_;
  const RunOptions& options_;
  const RunObserver& observer_;
  const Cache& cache_;
  std::mutex mutex_;
  fs::path watcher_;
  std::map<std::string, Company> companies_;  // by case file, whose instances may share the host's resources
  std::map<std::string, Queue> queues_;
};

}  // namespace warpcheck
