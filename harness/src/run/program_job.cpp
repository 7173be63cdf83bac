#include "run/program_job.hpp"

#include <fmt/format.h>

#include "run/verdict.hpp"
#include "suites/driver_log.hpp"
#include "support/embedded.hpp"

namespace warpcheck {
namespace {

// Describes what a pass of this job leaves unchecked.
std::vector<std::string> caveats_of(const Job& job) {
  const Case& instance = *job.instance;
  std::vector<std::string> caveats;
  if (!instance.program->allows(0) && !logs_failed_calls(*job.lane.device)) {
    caveats.push_back(fmt::format("driver {} cannot tell whether a CUDA call failed; that needs {} or later",
                                  job.lane.device->driver, first_logging_driver));
  }
  if ((instance.limits.registers || instance.limits.spill_bytes) && !job.lane.result.registers)
    caveats.emplace_back("`limits` are on machine code, and this GPU loads none from the program");
  return caveats;
}

}  // namespace

Attempt finished(const Job& job, const ProgramLane& lane, Attempt attempt) {
  for (Verdict& verdict : attempt.verdicts) {
    verdict.detail = verdict.passed() ? std::string(trim(verdict.detail + "\n" + join(caveats_of(job), "\n")))
                                      : with_yaml_places(std::move(verdict.detail), *job.instance);
    if (lane.build) verdict.detail = lane.build->in_users_terms(verdict.detail);
    attempt.spoiled = attempt.spoiled || verdict.status == Status::fail;
  }
  if (lane.build) attempt.output = lane.build->in_users_terms(attempt.output);
  return attempt;
}

fs::path watcher_in(const Cache& cache) { return fs::absolute(keep_blob(cache, embedded_file("watcher.so")).path); }

ProgramLane program_lane_of(const Job& job, const std::optional<ExternalBuild>& project, const Lease& lease,
                            const fs::path& watcher) {
  const auto waits_out = [&](bool is_refused) {
    return lease.station().waits_out(is_refused, Seconds(job.instance->timeout));
  };
  ProgramLane lane{*job.instance,    *job.lane.device, job.toolkit, job.built->product,
                   job.built->archs, project,          watcher,     waits_out};
  for (const DeviceInfo* partner : job.lane.partners) lane.gpus.push_back(partner->id);
  return lane;
}

Result run_program_job(const Job& job, const ProgramLane& lane, const Lease& lease, const Sanitizer* sanitizer) {
  return confirmed_result(job, lease, [&] {
    if (auto lost = lease.clear_gpu()) return Attempt::of(std::move(*lost));
    return finished(job, lane, attempt_program(lane, sanitizer));
  });
}

}  // namespace warpcheck
