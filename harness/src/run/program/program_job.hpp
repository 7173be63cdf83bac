#pragma once

#include "run/job.hpp"
#include "run/sanitizer.hpp"
#include "run/station.hpp"

namespace warpcheck {

// Executes a prepared job of a program case, with the GPU to itself, as often as `repeat` says. With `reports`, the
// attempt is that of the first test to fail.
Attempt attempt_program(const Job& job, Station& station, const std::optional<Sanitizer>& sanitizer = {});

// Its confirmed result. With `reports` it has one for each test, and one of its own only for what is no test's doing.
std::vector<Result> program_results(const Job& job, Station& station, const std::optional<Sanitizer>& sanitizer);

}  // namespace warpcheck
