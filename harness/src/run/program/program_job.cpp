#include "run/program/program_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "model/case_name.hpp"
#include "run/program/program_suite.hpp"
#include "run/program/program_verdict.hpp"
#include "run/sanitizer_job.hpp"
#include "run/verdict.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// Rewrites the attempt's detail for the user. Also marks a failed attempt as spoiled, so that the GPU gets a health
// check.
Attempt presented(const Job& job, Attempt attempt) {
  Verdict& verdict = attempt.verdict;
  verdict.detail = verdict.passed() ? caveats_of(job) : with_yaml_places(std::move(verdict.detail), *job.instance);
  attempt.spoiled = verdict.status == Status::fail;
  return attempt;
}

Attempt execute_whole_program(const Job& job, const std::optional<Sanitizer>& sanitizer) {
  const Program& program = *job.instance->program;
  Attempt attempt;
  Verdict& verdict = attempt.verdict;
  Exit exit;
  for (int pass = 0; pass < job.instance->repeat && verdict.passed(); ++pass) {
    const ProgramRun run = run_program(job, {});
    exit = run.process.exit;
    attempt = judge_process(job, run);
    if (verdict.passed()) verdict = judge_exit_code(program, run.process);
    if (verdict.passed()) verdict = judge_stdout(program, run.process);
    if (!verdict.passed()) verdict.detail += printed_by(run.process);
  }
  if (sanitizer && is_worth_sanitizing(*job.instance, verdict)) {
    const SanitizerReport report = sanitize_program(job, {}, *sanitizer, exit);
    verdict = with_sanitizer(std::move(verdict), verdict_of(report, *sanitizer, *job.instance));
  }
  return attempt;
}

// Returns each test's attempt by name, and any fault of the whole program under the empty name. Among the `repeat`
// executions, a test keeps its first attempt that did not pass. A non-empty `only` names the single test to run.
TestAttempts execute_tests(const Job& job, const std::optional<Sanitizer>& sanitizer, const std::string& only) {
  TestAttempts attempts;
  for (int pass = 0; pass < job.instance->repeat && !attempts.contains(""); ++pass) {
    SuiteRun run(job, sanitizer);
    only.empty() ? run.run_chosen() : run.run_alone(only);
    if (!run.whole.verdict.passed()) run.tests[""] = std::move(run.whole);
    for (auto& [name, attempt] : run.tests) {
      if (attempts[name].verdict.passed()) attempts[name] = std::move(attempt);
    }
    if (std::ranges::none_of(attempts, [](const auto& test) { return test.second.verdict.passed(); })) break;
  }
  return attempts;
}

}  // namespace

Attempt attempt_program(const Job& job, Station& station, const std::optional<Sanitizer>& sanitizer) {
  if (auto lost = station.release_device()) return {std::move(*lost)};
  if (job.instance->program->reports == Program::Reports::none)
    return presented(job, execute_whole_program(job, sanitizer));

  TestAttempts attempts = execute_tests(job, sanitizer, "");
  const auto urgency = [](const auto& test) {
    constexpr std::array order{Status::fail, Status::error, Status::pass, Status::skip};
    return std::ranges::find(order, test.second.verdict.status) - order.begin();
  };
  auto& [name, attempt] = *std::ranges::min_element(attempts, {}, urgency);
  if (!name.empty()) attempt.verdict.detail = fmt::format("{}: {}", name, attempt.verdict.detail);
  return presented(job, std::move(attempt));
}

std::vector<Result> program_results(const Job& job, Station& station, const std::optional<Sanitizer>& sanitizer) {
  if (job.instance->program->reports == Program::Reports::none || station.release_device())
    return {confirmed_result(job, station, [&] { return attempt_program(job, station, sanitizer); })};

  std::vector<Result> results;
  Job part = job;
  for (auto& test : execute_tests(job, sanitizer, "")) {
    const std::string& name = test.first;
    part.test = name;
    part.lane.result.case_name = CaseName{job.instance->name, name}.text();
    bool is_first = true;
    results.push_back(confirmed_result(part, station, [&]() -> Attempt {
      if (std::exchange(is_first, false)) return presented(job, std::move(test.second));
      if (auto lost = station.release_device()) return {std::move(*lost)};
      return presented(job, std::move(execute_tests(job, sanitizer, name)[name]));
    }));
  }
  return results;
}

}  // namespace warpcheck
