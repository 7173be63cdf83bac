#pragma once

#include <span>

#include "run/program/program_reports.hpp"

namespace warpcheck {

// One execution of the tests or benchmarks in a program. They share a process while all goes well. When something
// goes wrong that their report does not lay on one of them, they are run in ever smaller groups until it is.
class SuiteRun {
 public:
  SuiteRun(const Job& job, const std::optional<Sanitizer>& sanitizer);

  // Call one of these, once.
  void run_chosen();
  void run_alone(const std::string& name);

  TestAttempts tests;
  // A pass, unless something went wrong that is no one test's doing. Tests may then be missing.
  Attempt whole;

 private:
  using Names = std::span<const std::string>;

  // What one process of some tests gave.
  struct Batch {
    Attempt fault;  // what its report does not tell
    std::string unfinished;
    std::optional<TestAttempts> reported;

    // Whether all tests ended, with no fault that could be the doing of one of them.
    bool report_stands() const;
  };

  std::vector<std::string> list_chosen();
  // True if it laid a fault on a test or on the whole.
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
  std::size_t unfiltered_count_ = 0;  // of the tests that run when none is named
  Finished printed_;                  // by the processes whose reports were kept
  std::optional<Verdict> idle_sanitizer_;
  bool sanitizer_attached_ = false;
};

}  // namespace warpcheck
