#pragma once

#include "gpus/gpu_pool.hpp"
#include "run/job.hpp"
#include "toolchain/sanitizer.hpp"

namespace warpcheck {

// Executes a prepared kernel case once under the sanitizer, in its own process and with no guards, poison or checks.
// Returns a pass, fail/sanitizer, or an error if the sanitizer could not tell. Build the case after add_line_info().
Verdict sanitize_kernels(const Job& job, const Lease& lease, const Sanitizer& sanitizer);

// Calls attempt_kernels(), then sanitize_kernels() if that is worthwhile, and keeps the verdicts of both.
Attempt attempt_sanitized_kernels(const Job& job, const Lease& lease, const Sanitizer& sanitizer);

}  // namespace warpcheck
