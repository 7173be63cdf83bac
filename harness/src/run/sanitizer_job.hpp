#pragma once

#include "run/job.hpp"
#include "run/sanitizer.hpp"
#include "run/station.hpp"

namespace warpcheck {

// One pass of a prepared kernel case under the sanitizer, in a process of its own and with no guards, poison or
// checks: a pass, fail/sanitizer, or an error if the sanitizer could not tell. Build the case after add_line_info().
Verdict sanitize_kernels(const Job& job, Station& station, const Sanitizer& sanitizer);

// attempt_kernels(), then that.
Attempt attempt_sanitized_kernels(const Job& job, Station& station, const Sanitizer& sanitizer);

// Whether the sanitizer can add anything to this verdict of an execution without it.
bool is_worth_sanitizing(const Case& instance, const Verdict& plain);
// A finding outranks a plain failure, since it has the source line; that outranks the sanitizer's own failure.
Verdict with_sanitizer(Verdict plain, Verdict sanitized);

// Reads the log of a process that ran under the sanitizer. `mishap` says why it did not run to its end, if so.
SanitizerReport sanitizer_report(const fs::path& log_file, const std::string& mishap);
Verdict verdict_of(const SanitizerReport& report, const Sanitizer& sanitizer, const Case& instance);

// Turns places in the case's `source`, as a running program names them, into places in its YAML.
std::string with_yaml_places(std::string text, const Case& instance);

}  // namespace warpcheck
