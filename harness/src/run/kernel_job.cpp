#include "run/kernel_job.hpp"

#include <fmt/format.h>

#include "model/compatibility.hpp"
#include "model/cuda_error.hpp"

namespace warpcheck {

Execution execution_for(const Job& job) {
  Execution execution = execution_of(*job.instance, job.ready->data.data, job.lane.device->sm_count);
  if (!job.lane.device->is_cpu()) {
    execution.kernels = job.check.kernels;
    execution.symbols = job.check.symbols;
  }
  return execution;
}

void explain_outcome(const Job& job, Outcome& outcome) {
  if (outcome.cuda_error == 0) return;
  const auto& expected = job.instance->expect_error;
  outcome.verdict.detail = fmt::format(
      "{}{}\n{}",
      explain_cuda_error(outcome.cuda_error, job.lane.result.toolkit_version, job.built->archs, *job.lane.device),
      expected ? "; expected " + cuda_error_name(*expected) : "", outcome.verdict.detail);
}

Outcome attempt_kernels(const Job& job, Station& station) {
  Execution execution = execution_for(job);
  std::optional<TempFolder> dumps;
  if (!execution.dumped.empty()) execution.dump_folder = dumps.emplace().path();
  execution.failure_dump = job.failure_dump;
  execution.failure_dump_bytes = job.failure_dump_bytes;
  // An error may end the worker, so it cannot repeat such a case by itself.
  const int executions = job.instance->expect_error ? job.instance->repeat : 1;
  Outcome outcome;
  for (int n = 1; n < executions && outcome.verdict.passed(); ++n) outcome = station.execute(*job.module, execution);
  if (outcome.verdict.passed()) outcome = station.execute(*job.module, std::move(execution));
  explain_outcome(job, outcome);
  for (const fs::path& dump : outcome.dumps) {
    if (!outcome.verdict.passed()) break;
    outcome.verdict = apply_checks(*job.instance, job.ready->data.data, job.ready->inputs, dump);
    std::error_code taken;  // by the attempt before
    if (!outcome.verdict.passed() && !job.failure_dump.empty()) fs::rename(dump, job.failure_dump, taken);
  }
  if (outcome.verdict.passed() && job.lane.device->is_cpu() && needs_cpu_run(*job.instance)) {
    outcome.verdict.detail = "outputs with no written reference were not compared";
  }
  if (outcome.verdict.passed() && !job.lane.device->is_cpu() && job.instance->limits.spill_bytes &&
      !job.lane.result.spill_bytes) {
    outcome.verdict.detail = "the limit on `spill_bytes` was not checked: the driver does not tell what it spills";
  }
  return outcome;
}

}  // namespace warpcheck
