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

}  // namespace

void read_junit_report(Session& session) {
  const Exit& exit = session.process().exit;
  const std::optional<std::string> text = session.stage.report();
  std::optional<JunitReport> report = text ? JunitReport::of(*text) : std::nullopt;
  // Catch2 catches a fatal signal, and ends its report there as if it were complete.
  if (!report ||
      (report->has_sections && judge_end(session.lane.program(), session.process(), 0).cause == Cause::crash)) {
    session.complaint =
        text
            ? unfinished_report(exit)
            : Verdict::failed(Cause::exit_code,
                              fmt::format("the program {}, and wrote no new report to $WARPCHECK_REPORT", exit.text()));
    return;
  }
  bool has_failures = false;
  for (auto& [test, attempt] : report->tests) {
    Verdict verdict = attempt.verdict();
    has_failures |= is_failure(verdict.status);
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
  // These are the codes of most frameworks, of make, of CTest and of Catch2 version 3. A leak checker has its own.
  session.explains_exit_code =
      has_failures && (std::ranges::count(std::array{1, 2, 8, 42}, exit.code) > 0 || report->has_sections);
}

std::unique_ptr<Framework> junit_adapter() { return std::make_unique<JunitCommand>(); }

}  // namespace warpcheck
