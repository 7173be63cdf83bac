#include "run/sanitizer_job.hpp"

#include <fmt/format.h>

#include "run/kernel_job.hpp"

namespace warpcheck {
namespace {

// Executes the job with no guards, poison or checks. Returns why the execution failed, or an empty string.
std::string execute_bare(const Job& job, Worker& worker) {
  const Health health = worker.open(*job.lane.device);
  if (!health.complaint.empty()) return health.complaint;
  Execution execution = execution_for(job);
  execution.mode = Execution::Mode::bare;
  execution.timeout *= Sanitizer::slowdown;
  execution.timed = false;
  execution.limits = {};  // instrumented code takes more registers
  Attempt attempt = worker.execute(*job.module, std::move(execution));
  explain_cuda_error_in(job, attempt);
  const Verdict verdict = attempt.verdict();
  return verdict.passed() ? "" : fmt::format("{}: {}", name_of(verdict.cause), verdict.detail);
}

}  // namespace

Verdict sanitize_kernels(const Job& job, const Lease& lease, const Sanitizer& sanitizer) {
  if (auto lost = lease.clear_gpu()) return *lost;
  const TempFolder folder;
  Worker worker(*job.lane.device, sanitizer.wrapper(folder / "log"), {{"TMPDIR", folder.path()}});
  std::string mishap = execute_bare(job, worker);
  if (const Exit exit = worker.close(Seconds(60)); mishap.empty() && !exit.success()) mishap = "it " + exit.text();
  return verdict_of(sanitizer_report(folder / "log", mishap), sanitizer, *job.instance);
}

Attempt attempt_sanitized_kernels(const Job& job, const Lease& lease, const Sanitizer& sanitizer) {
  Attempt attempt = attempt_kernels(job, lease.station());
  if (is_worth_sanitizing(*job.instance, attempt.verdict()))
    attempt.verdicts.push_back(sanitize_kernels(job, lease, sanitizer));
  return attempt;
}

}  // namespace warpcheck
