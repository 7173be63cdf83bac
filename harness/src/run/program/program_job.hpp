#pragma once

#include "run/job.hpp"
#include "run/sanitizer.hpp"
#include "run/station.hpp"

namespace warpcheck {

// Executes the job and returns its confirmed results. With `reports` or `cmake` there is one result for each test, and
// one for the case itself only if a fault cannot be attributed to any test.
std::vector<Result> program_results(const Job& job, Station& station, const std::optional<Sanitizer>& sanitizer);

}  // namespace warpcheck
