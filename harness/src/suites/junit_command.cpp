#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "suites/framework.hpp"
#include "suites/judge.hpp"
#include "suites/junit_report.hpp"

namespace warpcheck {
namespace {

class JunitCommand final : public Framework {
 public:
  void run(Session& session) override {
    session.run(session.stage.command(), {.hides_starts = true});
    read_junit_report(session);
  }
  bool can_choose() const override { return false; }
};

// A leak checker or a wrapper has codes of its own, which no failed test explains.
bool may_mean_failed_tests(int code, const JunitReport& report) {
  // Catch2 may exit with its number of failures.
  if (report.has_sections()) return true;
  // These are the codes of most frameworks, of make, of CTest and of Catch2 version 3.
  if (std::ranges::count(std::array{1, 2, 8, 42}, code) > 0) return true;
  // These are Bazel's and cargo-nextest's. From pytest, 3 would be an internal error.
  return report.writer == JunitReport::Writer::other && (code == 3 || code == 100);
}

}  // namespace

void read_junit_report(Session& session) {
  const Exit& exit = session.process().exit;
  const std::optional<std::string> text = session.stage.report();
  std::optional<JunitReport> report = text ? JunitReport::of(*text) : std::nullopt;
  // Catch2 catches a fatal signal, and ends its report there as if it were complete.
  if (!report ||
      (report->has_sections() && judge_end(session.lane.program(), session.process(), 0).cause == Cause::crash)) {
    session.complaint =
        text
            ? unfinished_report(exit)
            : Verdict::failed(Cause::exit_code,
                              fmt::format("the program {}, and wrote no new report to $WARPCHECK_REPORT", exit.text()));
    return;
  }
  if (report->was_stopped)
    session.complaint =
        Verdict::failed(Cause::crash, "the program was stopped before its last test, and " + exit.text());
  bool has_failures = false;
  for (auto& [test, attempt] : report->tests) {
    Verdict verdict = attempt.verdict();
    has_failures |= is_unexpected_failure(verdict.status);
    if (test.empty()) {
      session.fail_outside_tests(failure_outside_tests(verdict.detail));
      continue;
    }
    session.listed.push_back(test);
    if (!session.choice.wants(test)) continue;
    session.end({.test = test,
                 .verdict = std::move(verdict),
                 .duration_ms = attempt.duration_ms.value_or(0),
                 .retries = attempt.retries,
                 .output = std::move(attempt.output)});
  }
  session.fail_outside_tests(judge_never_prints(session.lane.program(), {*text}));
  session.explains_exit_code = has_failures && may_mean_failed_tests(exit.code, *report);
}

std::unique_ptr<Framework> junit_adapter() { return std::make_unique<JunitCommand>(); }

}  // namespace warpcheck
