#include <fmt/format.h>
#include <re2/re2.h>

#include <charconv>

#include "suites/judge.hpp"
#include "suites/progress.hpp"
#include "support/utf8.hpp"

namespace warpcheck {
namespace {

// Whatever a test's own framework, a failed check is a `mismatch`, so that `known` needs no cause for it. `said` is the
// end of ctest's line about the test, and `notes` are the lines about it that came before.
Verdict verdict_of_ctest(std::string_view said, const std::string& notes, const std::string& output) {
  static const RE2 parts(R"(\.*([^*]*)(?:\*\*\*(Not Run|[A-Za-z]+):?|   (Passed)) *(.*?) *(?:[\d.]+ sec)?)",
                         RE2::Latin1);
  // GoogleTest exits with 0 when its filter matches nothing, as after a test was renamed.
  static const RE2 ran_some(R"(\[==========\] [1-9]\d* tests? from)", RE2::Latin1);
  std::string signal;
  std::string trouble;
  std::string passed;
  std::string reason;
  if (!RE2::FullMatch(said, parts, &signal, &trouble, &passed, &reason))
    return Verdict::unknown(Cause::host, fmt::format("ctest's verdict cannot be read: {}", said));
  if (!passed.empty()) {
    return contains(output, "[==========] 0 tests from") && !RE2::PartialMatch(output, ran_some)
               ? Verdict::skipped(Cause::requirement, "GoogleTest ran no test")
               : Verdict::pass();
  }
  if (trouble == "Skipped") return Verdict::skipped(Cause::requirement, "the test says that it is skipped");
  if (reason == "(Disabled)") return Verdict::skipped(Cause::requirement, "the test is disabled");
  if (trouble == "Not Run" && contains(notes, "Insufficient resources"))
    return Verdict::unknown(Cause::host, "its RESOURCE_GROUPS ask for more GPUs than the case's `gpus` gives it");
  if (trouble == "Not Run") {
    return contains(notes, "Failed test dependencies:") ? Verdict::skipped(Cause::requirement, std::string(trim(notes)))
                                                        : Verdict::failed(Cause::build, std::string(trim(notes)));
  }
  if (trouble == "Timeout") return Verdict::failed(Cause::timeout, "ctest ended the test at its time limit");
  if (signal.ends_with(" killed")) return killed_program();
  if (trouble == "Exception") return Verdict::failed(Cause::crash, "the test died: " + signal + reason);
  const Verdict start = judge_start(output);
  return start.passed() ? Verdict::failed(Cause::mismatch,
                                          "ctest says that the test failed" + (reason.empty() ? "" : ": " + reason))
                        : start;
}

// Reads what `ctest --verbose` prints, in which each line of a test's output has the test's number before it.
class CtestProgress final : public Progress {
 public:
  CtestProgress(Session& session, const LaunchOrders& orders, const std::vector<CmakeTest>& tests)
      : session_(session), orders_(orders) {
    for (const CmakeTest& test : tests) {
      Facts& facts = facts_[std::string(first_line(test.name))];
      facts.must_fail |= test.is("WILL_FAIL");
      facts.prerequisites = test.values("DEPENDS");
      ++facts.namesakes;
    }
  }

  void read(std::string_view text) override {
    for_each_line(line_, text, [&](std::string_view line) { read_line(line); });
  }

 private:
  struct Facts {
    bool must_fail = false;
    int namesakes = 0;
    std::uint64_t log_offset = 0;
    std::vector<std::string> prerequisites;
  };
  struct Test {
    std::string name;
    std::string output;
    int failed_tries = 0;
    bool is_running = false;
  };

  void read_line(std::string_view line) {
    static const RE2 started(R"( +Start +(\d{1,9}): (.*))", RE2::Latin1);
    static const RE2 ended(R"( *(?:\d+/\d+)? +Test +#(\d{1,9}): (.*))", RE2::Latin1);
    int number = 0;
    std::string rest;
    // Tests print millions of lines, for which a regular expression would be too slow.
    const std::string_view printed = line.substr(std::from_chars(line.begin(), line.end(), number).ptr - line.begin());
    if (printed.starts_with(": ") && tests_[number].is_running) {
      std::string& output = tests_[number].output;
      if (output.size() <= largest_output) output.append(printed.substr(2)).push_back('\n');
      // Up to here ctest has described the test.
      if (printed.starts_with(": Test timeout computed to be: ") && output.starts_with("Test command: "))
        output.clear();
    } else if (RE2::FullMatch(line, started, &number, &rest) && (facts_.contains(rest) || !is_valid_utf8(rest))) {
      tests_[number].is_running = true;
      session_.start(tests_[number].name = rest);
      notes_.clear();
    } else if (RE2::FullMatch(line, ended, &number, &rest) && tests_[number].is_running) {
      end(tests_[number], rest);
    } else {
      notes_ = shorten(notes_.append(line) + "\n", 3000);
      session_.print(std::string(line) + "\n");
    }
  }

  void end(Test& test, std::string_view said) {
    session_.stage.require_room();
    Facts& facts = facts_[test.name];
    if (said.starts_with(test.name + " ")) said.remove_prefix(test.name.size() + 1);
    TestEnd end{.test = test.name,
                .verdict = verdict_of_ctest(said, notes_, test.output),
                .output = std::exchange(test.output, {}),
                .has_all_output = true,
                .has_own_process = true,
                .may_fault = facts.must_fail,
                // A command's own flags may have ctest run a test again.
                .is_last_word = facts.namesakes == 1 && session_.lane.program().cmake,
                .prerequisites = facts.prerequisites};
    const fs::path log = orders_.driver_log(test.name);
    // On a busy host, a short limit can end a test before its launcher has made the log.
    const bool never_began = contains(said, "***Not Run") || (end.verdict.cause == Cause::timeout && !fs::exists(log));
    if (const auto refusal = try_read_file(orders_.refusal(test.name))) {
      end.verdict = Verdict::failed(Cause::build, *refusal);
    } else if (!never_began) {
      end.log.read_file(log, facts.log_offset);
    }
    if (session_.sanitizer != nullptr) {
      end.sanitized = orders_.unsanitized.contains(test.name) ? SanitizerReport{SanitizerReport::Kind::idle}
                                                              : sanitizer_report(orders_.sanitizer_log(test.name), "");
    }
    if (!end.verdict.passed()) end.verdict.detail += excerpt("output", end.output);
    end.retries = test.failed_tries;
    test.failed_tries += is_unexpected_failure(end.verdict.status) ? 1 : 0;
    test.is_running = false;
    session_.end(std::move(end));
  }

  Session& session_;
  const LaunchOrders& orders_;
  std::map<std::string, Facts> facts_;
  std::map<int, Test> tests_;
  std::string line_;
  std::string notes_;
};

}  // namespace

std::unique_ptr<Progress> ctest_progress(Session& session, const LaunchOrders& orders,
                                         const std::vector<CmakeTest>& tests) {
  return std::make_unique<CtestProgress>(session, orders, tests);
}

}  // namespace warpcheck
