#pragma once

#include <map>

#include "run/program/junit_report.hpp"
#include "run/program/program_process.hpp"

namespace warpcheck {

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

  // Returns the arguments that make the program run only these tests.
  virtual std::vector<std::string> filter_for(std::vector<std::string> names) const = 0;
  // Returns false if there are no such arguments, nor any to list the tests.
  virtual bool can_choose_tests() const { return true; }
  // Where listing may cost as much as running, the program runs first. This returns the tests that such a run was
  // meant to have.
  virtual bool lists_first() const { return true; }
  virtual std::vector<std::string> tests_meant_by(const ProgramRun& run) const { return listed(run); }
  // Returns whether a failed test is a reason for this exit code. A leak checker has a code of its own.
  virtual bool exits_for_failures_with(const ProgramRun& run) const { return run.process.exit.code == 1; }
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

// Takes `gtest` or `benchmark`.
const Framework& framework_for(Program::Reports reports);

}  // namespace warpcheck
