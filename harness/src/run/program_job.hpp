#pragma once

#include "gpus/gpu_pool.hpp"
#include "run/job.hpp"
#include "suites/suite.hpp"

namespace warpcheck {

// Returns the path of the library of harness/watcher/.
fs::path watcher_in(const Cache& cache);

// The lease must be for the whole GPU.
ProgramLane program_lane_of(const Job& job, const std::optional<ExternalBuild>& project, const Lease& lease,
                            const fs::path& watcher);

// Executes a program that has no tests inside, and returns its result.
Result run_program_job(const Job& job, const ProgramLane& lane, const Lease& lease, const Sanitizer* sanitizer);

// Puts the verdicts into the user's terms, and has the GPU checked after a failure, as it is after a worker's death.
Attempt finished(const Job& job, const ProgramLane& lane, Attempt attempt);

}  // namespace warpcheck
