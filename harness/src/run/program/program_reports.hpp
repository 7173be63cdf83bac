#pragma once

#include <map>

#include "run/program/program_process.hpp"

namespace warpcheck {

// Attempts by test name. A failure outside all tests is stored under the empty name.
using TestAttempts = std::map<std::string, Attempt>;

// The flags and the report format of a test or benchmark framework.
class Framework {
 public:
  virtual ~Framework() = default;

  // Returns "test" or "benchmark", for messages.
  virtual std::string_view noun() const = 0;

  virtual std::vector<std::string> args_to_list() const = 0;
  virtual std::vector<std::string> listed(const ProgramRun& run) const = 0;
  // Returns false if listed() may mistake the program's other output for names.
  virtual bool list_is_exact() const = 0;

  // Returns the argument that makes the program run only these tests.
  virtual std::string filter_for(std::vector<std::string> names) const = 0;
  // With no names, the program runs every test that the case's own arguments select.
  virtual std::vector<std::string> args_to_run(const std::vector<std::string>& names) const = 0;
  // Parses the report. Returns nullopt if the report is missing or truncated.
  virtual std::optional<TestAttempts> reported(const ProgramRun& run) const = 0;
  // Returns the failures that the program printed as it went. They outlive a crash, and a repeat of the same test.
  virtual std::map<std::string, Verdict> printed_failures(const ProgramRun& run) const = 0;
  // Returns the test that was running when the process ended, or an empty string if there was none or it is unknown.
  virtual std::string unfinished(const ProgramRun& run) const = 0;
  // Returns the output of the last test that started, or the whole output if that test's share is unknown.
  virtual std::string output_of_last(const std::string& output) const = 0;
};

const Framework& framework_for(Program::Reports reports);

}  // namespace warpcheck
