#pragma once

#include <functional>
#include <map>
#include <optional>
#include <set>

#include "suites/crowd.hpp"
#include "suites/driver_log.hpp"
#include "suites/stage.hpp"
#include "suites/test_choice.hpp"
#include "support/time_limit.hpp"
#include "worker/execution.hpp"

namespace warpcheck {

// How a test ended, by its framework's account.
struct TestEnd {
  std::string test;
  Verdict verdict;
  double duration_ms = 0;  // if it is 0, the time since Session::start() counts
  std::optional<double> time_ms;
  int retries = 0;     // this end replaces those of the earlier tries
  std::string output;  // what the framework captured
  DriverLog log;       // replaces Session::log_of() if the test was never started, or had a process of its own

  bool has_all_output = false;  // otherwise what the process has printed meanwhile is added
  bool has_own_process = false;
  std::string process;        // otherwise a kernel's fault spoils the later tests that name the same process
  bool may_fault = false;     // the framework expects it to fail
  bool is_last_word = false;  // nothing later in this session can change the verdict
  std::optional<SanitizerReport> sanitized;
  std::optional<std::string> own_words;    // what the test has said, if `output` also quotes its source
  std::vector<std::string> prerequisites;  // the tests whose work it builds on
};

// How a test ended, with what warpcheck adds.
struct TestOutcome {
  Attempt attempt;
  std::optional<SanitizerReport> sanitized;
  bool is_final = false;
};

// Reads a framework's events as they come, in pieces of any size, and tells a session of them.
class Progress {
 public:
  virtual ~Progress() = default;
  virtual void read(std::string_view text) = 0;
};

// How a session hears of the tests while they run. The framework writes to Session::pipe().
struct Feed {
  Progress* progress = nullptr;
  bool takes_output = false;  // the program's output is the feed, and `progress` passes it on to Session::print()
  // The driver logs into the same pipe, which puts each failed call between the start and the end of its test.
  bool takes_log = false;
  bool limits_tests = true;   // false if the framework ends a test that takes too long
  bool hides_starts = false;  // nothing tells when a test starts, so the timeout always applies
};

// One start of a framework. Its adapter starts the process and tells of each test, and the session judges.
class Session {
 public:
  using Listener = std::function<void(const std::string& test, const TestOutcome&)>;

  Session(const ProgramLane& lane, TestChoice choice, const Sanitizer* sanitizer = nullptr, Listener listener = {});

  const ProgramLane& lane;
  const TestChoice choice;
  const Sanitizer* const sanitizer;
  const Stage stage;
  std::optional<std::vector<std::string>> chosen;  // of the framework's list, unless it is wanted whole
  bool blocks_launches = false;
  Crowd crowd;

  // An adapter uses the following.
  fs::path pipe() const { return stage / "events"; }
  double timeout() const { return lane.instance.timeout * (sanitizer != nullptr ? Sanitizer::slowdown : 1); }
  const Finished& run(Command command, const Feed& feed = {});
  void print(std::string_view text);
  void start(const std::string& test);
  bool is_running(const std::string& test) const { return running_.contains(test); }
  // Returns what has been printed since a running test started.
  std::string_view output_of(const std::string& test) const;
  // Returns the log of a running test, or else that of all that is outside the tests.
  DriverLog& log_of(const std::string& test);
  void end(TestEnd end);
  // Forgets that the test has started, so that it has no result unless it runs again.
  void abandon(const std::string& test) { running_.erase(test); }
  // Reports a failure that no test can explain.
  void fail_outside_tests(const Verdict& verdict);
  bool has_failures() const { return has_failures_; }

  std::vector<std::string> listed;      // by a framework that learns its tests as it runs
  Verdict complaint = Verdict::pass();  // about how the process ended, which a test's crash would explain
  bool explains_exit_code = false;
  std::size_t workers = 0;          // processes that each run many tests, and keep their memory between them
  bool has_withheld_tests = false;  // they need more room than this start has given

  // Call this once the adapter is done. It settles the following.
  void conclude();

  std::map<std::string, TestOutcome> tests;
  Attempt rest;  // how the process ended, and what the driver logged outside the tests
  Verdict outside_failure = Verdict::pass();
  bool was_cut_short = false;    // a test ended the process
  bool must_start_over = false;  // the GPU was busy, so some tests have no verdict yet
  std::string first_to_fault;    // the test in which a kernel's fault first showed
  // If nothing waits for kernels between the tests, that fault may be the doing of any of these.
  std::set<std::string> suspects;
  Attempt attempt_outside_tests(Verdict verdict) const;
  bool has_unwaited_kernels() const { return was_cut_short && takes_log_ && uses_driver_ && suspects.empty(); }
  const Finished& process() const { return process_; }

 private:
  struct Running {
    TimeLimit time_limit;
    Clock::time_point since;
    std::size_t first_byte = 0;
    DriverLog log;
    std::vector<std::string> neighbours;
    double gpu_share = 0;
  };

  void hear(std::string_view news, const Feed& feed);
  bool is_overdue(const Feed& feed);
  void read_gauge();
  void note_crowd(const std::vector<std::string>& prerequisites, const Running* running, Attempt& attempt) const;
  void note_fault(const std::string& test, const std::string& process);
  Verdict end_running_test();

  Listener listener_;
  Finished process_;
  std::string taken_output_;
  std::string_view printed_;
  std::size_t heard_bytes_ = 0;  // of printed_, when the feed was last read
  bool is_cut_ = false;
  bool takes_log_ = false;
  bool uses_driver_ = false;
  std::map<std::string, Running> running_;
  Clock::time_point gauge_read_;
  TimeLimit idle_{Seconds(0)};
  std::string overdue_;
  std::string unconfirmed_pass_;
  DriverLog outside_;
  std::set<std::string> spoiled_processes_;
  std::set<std::string> victims_;
  bool has_failures_ = false;
  bool is_gpu_full_ = false;  // through no doing of the tests
};

// Adds `text` to `pending`, and passes on each line that is then whole.
void for_each_line(std::string& pending, std::string_view text, const std::function<void(std::string_view)>& use);

}  // namespace warpcheck
