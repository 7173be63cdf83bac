#pragma once

#include "run/scheduler.hpp"
#include "suites/driver_log.hpp"

namespace warpcheck {

// Tells the observer which host compilers have built a program's job, or have failed to.
void report_host_compilers(const Job& job, const RunObserver& observer);

// Returns a function for ProgramLane::note_loaded, which tells the observer the versions.
std::function<void(const Loaded&)> package_reporter(const Job& job, const Cache& cache, const RunObserver& observer);

}  // namespace warpcheck
