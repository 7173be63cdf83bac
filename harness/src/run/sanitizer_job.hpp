#pragma once

#include "run/job.hpp"
#include "run/sanitizer.hpp"
#include "run/station.hpp"

namespace warpcheck {

// Executes a prepared kernel case once under the sanitizer, in its own process and with no guards, poison or checks.
// Returns a pass, fail/sanitizer, or an error if the sanitizer could not tell. Build the case after add_line_info().
Verdict sanitize_kernels(const Job& job, Station& station, const Sanitizer& sanitizer);

// Calls attempt_kernels(), then sanitize_kernels() if that is worthwhile, and keeps the verdicts of both.
Attempt attempt_sanitized_kernels(const Job& job, Station& station, const Sanitizer& sanitizer);

// Returns whether a run under the sanitizer could add anything to `plain`, the verdict of a run without it.
bool is_worth_sanitizing(const Case& instance, const Verdict& plain);

// Reads the log of a process that ran under the sanitizer. `mishap` says why the process ended early, or is empty.
SanitizerReport sanitizer_report(const fs::path& log_file, const std::string& mishap);
Verdict verdict_of(const SanitizerReport& report, const Sanitizer& sanitizer, const Case& instance);

// Rewrites locations in the case's inline `source`, as a running program prints them, to locations in the YAML file.
std::string with_yaml_places(std::string text, const Case& instance);

}  // namespace warpcheck
