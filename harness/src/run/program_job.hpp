#pragma once

#include "gpus/gpu_pool.hpp"
#include "run/job.hpp"
#include "suites/suite.hpp"

namespace warpcheck {

// The lease must be for the whole GPU.
ProgramLane program_lane_of(const Job& job, const std::optional<ExternalBuild>& project, const Lease& lease,
                            const fs::path& watcher);

// Executes a program that has no tests inside, and returns its result.
Result run_program_job(const Job& job, const ProgramLane& lane, const Lease& lease, const Sanitizer* sanitizer);

// Runs the chosen tests and passes on each result as its test ends, at first perhaps a provisional one. The case itself
// gets a result only for a fault that is no one test's doing. Returns whether no result was an error.
bool run_suite_job(const Job& job, Suite& suite, const TestChoice& choice, const Lease& lease,
                   const std::function<void(Result)>& report);

}  // namespace warpcheck
