#pragma once

#include "gpus/station.hpp"
#include "run/job.hpp"

namespace warpcheck {

// Returns the request that a worker needs to execute a prepared job of a kernel case.
Execution execution_for(const Job& job);

// Makes one attempt at the job on the station, and applies the case's `check` formulas.
Attempt attempt_kernels(const Job& job, Station& station);

// If the attempt ended in a CUDA error, prepends an explanation of the error to the verdict's detail.
void explain_cuda_error_in(const Job& job, Attempt& attempt);

}  // namespace warpcheck
