#pragma once

#include "run/job.hpp"
#include "run/program/program_log.hpp"
#include "run/sanitizer.hpp"
#include "support/process.hpp"

namespace warpcheck {

// In a program's argument, this text is replaced by the path where the program should write its report.
inline constexpr std::string_view report_placeholder = "\x01report";

// The outputs of one execution of a program.
struct ProgramRun {
  Finished process;
  std::vector<FailedCall> failed_calls;
  std::string report;
  bool has_report = false;  // the program has created the file, though it may be empty
  std::string journal;      // what the plugin for pytest wrote
};

// Copies the program's `data` into `folder`. An entry below the case's folder keeps its relative path, and any other
// entry keeps only its file name.
void copy_program_data(const Case& instance, const fs::path& folder);

// Returns whether the GPU or its MPS server was busy, so that the run says nothing about the program.
bool was_refused_a_context(const Case& instance, const ProgramRun& run);

// Runs a prepared job's program in a fresh folder, on its GPU alone, with `more_args` after the case's own.
// While the GPU refuses it a context, it is started again for up to a minute.
ProgramRun run_program(const Job& job, const std::vector<std::string>& more_args);

// Like run_program(), but under the sanitizer. `plain` is how the program exited without the sanitizer.
SanitizerReport sanitize_program(const Job& job, const std::vector<std::string>& more_args, const Sanitizer& sanitizer,
                                 const Exit& plain);

}  // namespace warpcheck
