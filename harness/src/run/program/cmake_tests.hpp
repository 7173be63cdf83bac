#pragma once

#include <optional>
#include <string>

#include "run/job.hpp"
#include "run/program/junit_report.hpp"
#include "run/sanitizer.hpp"

namespace warpcheck {

// Runs the tests of a CMake project as CTest would, each in a process of its own. CTest itself is not used, because a
// bundle runs where there is none, and each test needs its own log of failed CUDA calls. `only` names one test to run
// with its fixtures, or is empty for all that are chosen.
TestAttempts run_cmake_tests(const Job& job, const std::optional<Sanitizer>& sanitizer, const std::string& only);

}  // namespace warpcheck
