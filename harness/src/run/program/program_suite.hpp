#pragma once

#include <span>

#include "run/program/program_reports.hpp"
#include "run/program/test_tools.hpp"

namespace warpcheck {

// One execution of the tests or benchmarks in a program, which normally share a process. If the report does not
// attribute a fault to a test, the tests are rerun in ever smaller groups to find the test at fault.
class SuiteRun {
 public:
  SuiteRun(const Job& job, const Framework& framework, const std::optional<Sanitizer>& sanitizer);

  // Call exactly one of these two functions, once. Each returns the attempts by test. Faults that are no one test's
  // doing are under the empty name, and then some tests may be missing.
  TestAttempts run_chosen();
  TestAttempts run_alone(const std::string& name);

 private:
  using Names = std::span<const std::string>;

  // What one process of some tests gave.
  struct Batch {
    Verdict fault;  // a fault that the report does not show, such as a crash
    std::string unfinished;
    std::optional<TestAttempts> reported;
    std::map<std::string, Verdict> failures;  // those that the report or the output shows
    Verdict sanitized = Verdict::pass();

    // Returns whether the report is complete, with no CUDA error or sanitizer finding that a test might have caused.
    bool report_stands() const;
    bool has_failed(Names names) const;
    const Verdict& chief_fault() const { return sanitized.status == Status::fail ? sanitized : fault; }
  };

  std::vector<std::string> list_chosen();
  void run_without_list();
  // Runs the named tests and stores their verdicts.
  void gather(Names names);
  void gather_halves(Names names);
  void trace_fault(Names names, const Batch& batch);
  void take(Names names, const Batch& batch);
  Batch batch_of(Names names, const std::vector<std::string>& args, ProgramRun run);
  Verdict judge_report(Names names, const ProgramRun& run, const Batch& batch) const;

  void keep_report(Names names, const Batch& batch);
  void keep_failures(Names names, const Batch& batch);
  // Keeps the verdict unless it is a pass. The empty name stands for the whole.
  void blame(const std::string& name, Verdict verdict);

  const Job& job_;
  SanitizerWatch sanitizer_;
  const Framework& framework_;
  TestAttempts tests_;
  std::size_t unfiltered_count_ = 0;  // how many tests run when there is no filter
  Finished printed_;                  // the output of the processes whose reports were kept
};

}  // namespace warpcheck
