#pragma once

#include <map>

#include "run/program/program_process.hpp"

namespace warpcheck {

// By the test's name. A failure outside all tests has the empty one.
using TestAttempts = std::map<std::string, Attempt>;

// How to talk to a program that holds tests or benchmarks.
class Framework {
 public:
  virtual ~Framework() = default;

  // What it calls one of them.
  virtual std::string_view noun() const = 0;

  virtual std::vector<std::string> args_to_list() const = 0;
  virtual std::vector<std::string> listed(const ProgramRun& run) const = 0;
  // False if other output can pass for a name in the list.
  virtual bool list_is_exact() const = 0;

  // No names: all that the case's own arguments choose.
  virtual std::vector<std::string> args_to_run(const std::vector<std::string>& names) const = 0;
  // Nothing if the report is missing or cut off.
  virtual std::optional<TestAttempts> reported(const ProgramRun& run) const = 0;
  // The one that had started and not ended when the process did; empty if there is none or no telling.
  virtual std::string unfinished(const ProgramRun& run) const = 0;
  // What the last one to start printed, or all if there is no telling.
  virtual std::string output_of_last(const std::string& output) const = 0;
};

const Framework& framework_for(Program::Reports reports);

}  // namespace warpcheck
