#pragma once

#include "run/job.hpp"
#include "run/sanitizer.hpp"
#include "run/station.hpp"

namespace warpcheck {

// Stops the station's worker and executes a prepared job of a program case, as often as `repeat` says. With `reports`,
// returns the attempt of the first failing test by name, if any test fails.
Attempt attempt_program(const Job& job, Station& station, const std::optional<Sanitizer>& sanitizer = {});

// Executes the job and returns its confirmed results. With `reports` there is one result for each test, and one for the
// case itself only if a fault cannot be attributed to any test.
std::vector<Result> program_results(const Job& job, Station& station, const std::optional<Sanitizer>& sanitizer);

}  // namespace warpcheck
