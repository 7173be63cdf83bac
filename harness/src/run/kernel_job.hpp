#pragma once

#include "run/job.hpp"
#include "run/station.hpp"

namespace warpcheck {

// What a worker needs to execute a prepared job of a kernel case.
Execution execution_for(const Job& job);

// Executes it once, and applies its `check`s.
Attempt attempt_kernels(const Job& job, Station& station);

// Puts a CUDA error in the attempt into the user's terms.
void explain_cuda_error_in(const Job& job, Attempt& attempt);

}  // namespace warpcheck
