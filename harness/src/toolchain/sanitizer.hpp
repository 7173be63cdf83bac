#pragma once

#include <string>
#include <vector>

#include "model/case.hpp"
#include "model/toolkit.hpp"
#include "support/files.hpp"

namespace warpcheck {

// One tool of compute-sanitizer.
struct Sanitizer {
  // A case's timeout is multiplied by this factor under the sanitizer.
  static constexpr double slowdown = 10;

  fs::path program;
  std::string tool;

  // These tools know only the bounds of whole allocations, so a memory pool blinds them.
  bool needs_own_allocations() const { return tool == "memcheck" || tool == "initcheck"; }
  // Returns the words to put before a command to run it under this tool.
  std::vector<std::string> wrapper(const fs::path& log_file) const;
};

inline const std::vector<std::string> sanitizer_tools{"memcheck", "racecheck", "initcheck", "synccheck"};

// Uses $WARPCHECK_SANITIZER if it is set, else the compute-sanitizer on PATH, else that of the newest toolkit that has
// it. Throws a HostError if none is found.
Sanitizer find_sanitizer(const std::string& tool, const std::vector<Toolkit>& toolkits);

// Adds -lineinfo to the case's flags, so that the sanitizer's findings name source lines.
void add_line_info(Case& instance);

// The sanitizer's log of one process, summarised. A report is clean only if the log's summary counts zero errors.
struct SanitizerReport {
  enum class Kind {
    clean,
    findings,
    idle,    // the sanitizer saw no CUDA call: there was none, or it did not attach
    broken,  // the sanitizer failed, or did not finish
  };

  Kind kind = Kind::broken;
  std::string text;
  std::string log;  // whole, if there are findings
};

SanitizerReport read_sanitizer_log(std::string_view log);

// Returns whether a run under the sanitizer could add anything to `plain`, the verdict of a run without it.
bool is_worth_sanitizing(const Case& instance, const Verdict& plain);

// Reads the log of a process that ran under the sanitizer. `mishap` says why the process ended early, or is empty.
SanitizerReport sanitizer_report(const fs::path& log_file, const std::string& mishap);
Verdict verdict_of(const SanitizerReport& report, const Sanitizer& sanitizer, const Case& instance);

// Rewrites locations in the case's inline `source`, as a running program prints them, to locations in the YAML file.
std::string with_yaml_places(std::string text, const Case& instance);

}  // namespace warpcheck
