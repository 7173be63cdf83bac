#pragma once

#include <string>
#include <vector>

#include "model/case.hpp"
#include "model/toolkit.hpp"
#include "support/files.hpp"

namespace warpcheck {

// One tool of compute-sanitizer.
struct Sanitizer {
  // Instrumented code gets this many times a case's timeout.
  static constexpr double slowdown = 10;

  fs::path program;
  std::string tool;

  // The words to put before a command.
  std::vector<std::string> wrapper(const fs::path& log_file) const;
};

inline const std::vector<std::string> sanitizer_tools{"memcheck", "racecheck", "initcheck", "synccheck"};

// $WARPCHECK_SANITIZER, else the one on PATH, else that of the newest toolkit that has one. None is a HostError.
Sanitizer find_sanitizer(const std::string& tool, const std::vector<Toolkit>& toolkits);

// Makes the case's build carry the source lines that findings name.
void add_line_info(Case& instance);

// What the log of one process says. It is clean only if the sanitizer itself said so in its summary.
struct SanitizerReport {
  enum class Kind {
    clean,
    findings,
    idle,    // it saw no CUDA call: there was none, or it did not attach
    broken,  // it failed, or did not finish
  };

  Kind kind = Kind::broken;
  std::string text;
};

SanitizerReport read_sanitizer_log(std::string_view log);

}  // namespace warpcheck
