#pragma once

#include "run/job.hpp"
#include "run/program/program_log.hpp"
#include "run/sanitizer.hpp"
#include "support/process.hpp"

namespace warpcheck {

// In an argument, stands for the file where the program is to write its report.
inline constexpr std::string_view report_placeholder = "\x01report";

// All that one execution of a program left.
struct ProgramRun {
  Finished process;
  std::vector<FailedCall> failed_calls;
  std::string report;
};

// What lies below the case's folder keeps its path, and anything else its name.
void copy_program_data(const Case& instance, const fs::path& folder);

// Runs a prepared job's program in a fresh folder, on its GPU alone, with `more_args` after the case's own.
ProgramRun run_program(const Job& job, const std::vector<std::string>& more_args);

// The same under the sanitizer. `plain` is how it ended without.
SanitizerReport sanitize_program(const Job& job, const std::vector<std::string>& more_args, const Sanitizer& sanitizer,
                                 const Exit& plain);

}  // namespace warpcheck
