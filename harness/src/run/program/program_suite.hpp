#pragma once

#include <span>

#include "run/program/program_reports.hpp"

namespace warpcheck {

// One execution of the tests or benchmarks in a program, which normally share a process. If the report does not
// attribute a fault to a test, the tests are rerun in ever smaller groups to find the test at fault.
class SuiteRun {
 public:
  SuiteRun(const Job& job, const std::optional<Sanitizer>& sanitizer);

  // Call exactly one of these two functions, once. It fills in `tests` and `whole`.
  void run_chosen();
  void run_alone(const std::string& name);

  TestAttempts tests;
  // This is a pass unless a fault could not be attributed to one test. In that case `tests` may be incomplete.
  Attempt whole;

 private:
  using Names = std::span<const std::string>;

  // The outcome of running a group of tests in one process.
  struct Batch {
    Attempt fault;  // a fault that the report does not show, such as a crash
    std::string unfinished;
    std::optional<TestAttempts> reported;

    // Returns whether the report is complete, with no CUDA error or sanitizer finding that a test might have caused.
    bool report_stands() const;
  };

  std::vector<std::string> list_chosen();
  // Runs the named tests and stores their attempts. Returns true if it blamed a test, or `whole`, for a batch's fault.
  bool gather(Names names);
  bool gather_halves(Names names);
  Batch run_batch(Names names);
  Verdict judge_report(Names names, const ProgramRun& run, const std::optional<TestAttempts>& reported) const;
  void sanitize(Batch& batch, const std::vector<std::string>& args, const Exit& plain);
  void keep(Names names, const TestAttempts& reported);
  void blame_whole(Attempt fault);
  void distrust_idle_sanitizer();

  const Job& job_;
  const std::optional<Sanitizer>& sanitizer_;
  const Framework& framework_;
  std::size_t unfiltered_count_ = 0;  // how many tests run when there is no filter
  Finished printed_;                  // the output of the processes whose reports were kept
  std::optional<Verdict> idle_sanitizer_;
  bool sanitizer_attached_ = false;
};

}  // namespace warpcheck
