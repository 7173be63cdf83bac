#include "run/kernel_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "model/compatibility.hpp"
#include "model/cuda_error.hpp"
#include "support/text.hpp"
#include "worker/pass_inspection.hpp"

namespace warpcheck {
namespace {

std::string caveat_of_kernels(const Job& job) {
  if (job.lane.device->is_cpu())
    return needs_cpu_run(*job.instance) ? "outputs with no written reference were not compared" : "";
  if (!job.instance->limits.spill_bytes || job.lane.result.spill_bytes) return "";
  return "the limit on `spill_bytes` was not checked: the driver does not tell what it spills";
}

bool has_strayed(const Attempt& attempt, const DeviceInfo& device) {
  return std::ranges::any_of(attempt.verdicts, [&](const Verdict& verdict) {
    return device.is_cpu() ? verdict.symptoms.signal == SIGSEGV
                           : verdict.symptoms.cuda_error == cuda_error::illegal_address;
  });
}

// An illegal access has no address, and ends its process. So another process runs the case with wide margins, which
// shows whatever else is wrong, and then with one fence at a time until the access ends that process too.
void locate_stray_access(const Job& job, Station& station, Execution execution, Attempt& attempt) {
  const DeviceInfo& device = *job.lane.device;
  execution.mode = Execution::Mode::unfenced;
  Attempt unfenced = station.execute(*job.module, execution);
  attempt.is_confirmed = has_strayed(unfenced, device);
  if (unfenced.spoiled) return;

  execution.mode = Execution::Mode::one_fence;
  for (std::size_t n = 0; n < execution.data.size(); ++n) {
    for (const Zone::Part side : {Zone::Part::after, Zone::Part::before}) {
      execution.fence = {side, n};
      if (!execution.data[n].has_fences() || !has_strayed(station.execute(*job.module, execution), device)) continue;
      attempt = std::move(unfenced);
      attempt.verdicts.insert(
          attempt.verdicts.begin(),
          Verdict::failed(Cause::overrun, "the kernel reads or writes " + side_text(execution.data[n], side)));
      attempt.spoiled = attempt.is_confirmed = true;
      return;
    }
  }
}

}  // namespace

Execution execution_for(const Job& job) {
  Execution execution = execution_of(*job.instance, job.ready->data.data, job.lane.device->sm_count);
  if (!job.lane.device->is_cpu()) {
    execution.kernels = job.check.kernels;
    execution.symbols = job.check.symbols;
  }
  return execution;
}

void explain_cuda_error_in(const Job& job, Attempt& attempt) {
  const auto& expected = job.instance->expect_error;
  for (Verdict& verdict : attempt.verdicts) {
    const int error = verdict.symptoms.cuda_error;
    if (error == 0) continue;
    verdict.detail = fmt::format(
        "{}{}\n{}", explain_cuda_error(error, job.lane.result.toolkit_version, job.built->archs, *job.lane.device),
        !expected            ? ""
        : error == *expected ? "; it is expected, but not from this call"
                             : "; expected " + cuda_error_name(*expected),
        verdict.detail);
  }
}

Attempt attempt_kernels(const Job& job, Station& station) {
  Execution execution = execution_for(job);
  std::optional<TempFolder> dumps;
  if (!execution.dumped.empty()) execution.dump_folder = dumps.emplace().path();
  execution.failure_dump = job.failure_dump;
  execution.failure_dump_bytes = job.failure_dump_bytes;
  // An expected CUDA error may end the worker, so the parent does the repeats of such a case.
  const int executions = job.instance->expect_error ? job.instance->repeat : 1;
  Attempt attempt = station.execute(*job.module, execution);
  for (int n = 1; n < executions && attempt.passed(); ++n) attempt = station.execute(*job.module, execution);
  if (!job.instance->expect_error && has_strayed(attempt, *job.lane.device))
    locate_stray_access(job, station, execution, attempt);
  explain_cuda_error_in(job, attempt);

  // After these failures the outputs can still be checked, and `known` must not excuse a wrong one along with them.
  const auto leaves_outputs = [](const Verdict& verdict) {
    return verdict.passed() || verdict.cause == Cause::overrun || verdict.cause == Cause::unwritten ||
           verdict.cause == Cause::resources;
  };
  for (const fs::path& dump : attempt.dumps) {
    if (!std::ranges::all_of(attempt.verdicts, leaves_outputs)) break;
    const bool is_holed = attempt.has(Cause::unwritten);
    attempt.verdicts.push_back(apply_checks(*job.instance, job.ready->data.data, job.ready->inputs, dump,
                                            is_holed ? attempt.dumps.back() : ""));
    std::error_code taken;  // by the attempt before
    if ((!attempt.passed() || job.dumps_a_pass) && !job.failure_dump.empty()) fs::rename(dump, job.failure_dump, taken);
    if (is_holed) break;
  }
  if (attempt.passed())
    attempt.verdicts = {Verdict::pass(std::string(trim(caveat_of_kernels(job) + "\n" + attempt.verdict().detail)))};
  return attempt;
}

}  // namespace warpcheck
