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

void explain_cuda_error_in(const Job& job, Attempt& attempt) {
  if (attempt.verdict.symptoms.cuda_error == 0) return;
  const auto& expected = job.instance->expect_error;
  attempt.verdict.detail =
      fmt::format("{}{}\n{}",
                  explain_cuda_error(attempt.verdict.symptoms.cuda_error, job.lane.result.toolkit_version,
                                     job.built->archs, *job.lane.device),
                  expected ? "; expected " + cuda_error_name(*expected) : "", attempt.verdict.detail);
}

Attempt attempt_kernels(const Job& job, Station& station) {
  Execution execution = execution_for(job);
  std::optional<TempFolder> dumps;
  if (!execution.dumped.empty()) execution.dump_folder = dumps.emplace().path();
  execution.failure_dump = job.failure_dump;
  execution.failure_dump_bytes = job.failure_dump_bytes;
  // An expected CUDA error may end the worker, so the parent does the repeats of such a case.
  const int executions = job.instance->expect_error ? job.instance->repeat : 1;
  Attempt attempt;
  for (int n = 1; n < executions && attempt.verdict.passed(); ++n) attempt = station.execute(*job.module, execution);
  if (attempt.verdict.passed()) attempt = station.execute(*job.module, std::move(execution));
  explain_cuda_error_in(job, attempt);
  for (const fs::path& dump : attempt.dumps) {
    if (!attempt.verdict.passed()) break;
    attempt.verdict = apply_checks(*job.instance, job.ready->data.data, job.ready->inputs, dump);
    std::error_code taken;  // ignored: an earlier attempt may have left its dump there
    if (!attempt.verdict.passed() && !job.failure_dump.empty()) fs::rename(dump, job.failure_dump, taken);
  }
  if (attempt.verdict.passed() && job.lane.device->is_cpu() && needs_cpu_run(*job.instance)) {
    attempt.verdict.detail = "outputs with no written reference were not compared";
  }
  if (attempt.verdict.passed() && !job.lane.device->is_cpu() && job.instance->limits.spill_bytes &&
      !job.lane.result.spill_bytes) {
    attempt.verdict.detail = "the limit on `spill_bytes` was not checked: the driver does not tell what it spills";
  }
  return attempt;
}

}  // namespace warpcheck
