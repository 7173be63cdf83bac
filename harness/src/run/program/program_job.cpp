#include "run/program/program_job.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>

#include "run/program/program_suite.hpp"
#include "run/program/program_verdict.hpp"
#include "run/sanitizer_job.hpp"
#include "run/verdict.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// Puts an outcome into the user's terms. After a failure the GPU is checked, as it is after a worker's death.
Outcome presented(const Job& job, Outcome outcome) {
  Verdict& verdict = outcome.verdict;
  verdict.detail = verdict.passed() ? caveats_of(job) : with_yaml_places(std::move(verdict.detail), *job.instance);
  outcome.spoiled = verdict.status == Status::fail;
  return outcome;
}

Outcome execute_whole_program(const Job& job, const std::optional<Sanitizer>& sanitizer) {
  const Program& program = *job.instance->program;
  Outcome outcome;
  Verdict& verdict = outcome.verdict;
  Exit exit;
  for (int pass = 0; pass < job.instance->repeat && verdict.passed(); ++pass) {
    const ProgramRun run = run_program(job, {});
    exit = run.process.exit;
    outcome = judge_process(job, run);
    if (verdict.passed()) verdict = judge_exit_code(program, run.process);
    if (verdict.passed()) verdict = judge_stdout(program, run.process);
    if (!verdict.passed()) verdict.detail += printed_by(run.process);
  }
  if (sanitizer && is_worth_sanitizing(*job.instance, verdict)) {
    const SanitizerReport report = sanitize_program(job, {}, *sanitizer, exit);
    verdict = with_sanitizer(std::move(verdict), verdict_of(report, *sanitizer, *job.instance));
  }
  return outcome;
}

// The outcome of each test, and under the empty name that of the whole unless it passed. Of `repeat` executions the
// first that did not pass counts. `only` names one test to run alone, or none.
TestOutcomes execute_tests(const Job& job, const std::optional<Sanitizer>& sanitizer, const std::string& only) {
  TestOutcomes outcomes;
  for (int pass = 0; pass < job.instance->repeat && !outcomes.contains(""); ++pass) {
    SuiteRun run(job, sanitizer);
    only.empty() ? run.run_chosen() : run.run_alone(only);
    if (!run.whole.verdict.passed()) run.tests[""] = std::move(run.whole);
    for (auto& [name, outcome] : run.tests) {
      if (outcomes[name].verdict.passed()) outcomes[name] = std::move(outcome);
    }
    if (std::ranges::none_of(outcomes, [](const auto& test) { return test.second.verdict.passed(); })) break;
  }
  return outcomes;
}

}  // namespace

Outcome attempt_program(const Job& job, Station& station, const std::optional<Sanitizer>& sanitizer) {
  if (auto lost = station.vacate()) return {std::move(*lost)};
  if (job.instance->program->reports == Program::Reports::none)
    return presented(job, execute_whole_program(job, sanitizer));

  TestOutcomes outcomes = execute_tests(job, sanitizer, "");
  const auto urgency = [](const auto& test) {
    constexpr std::array order{Status::fail, Status::error, Status::pass, Status::skip};
    return std::ranges::find(order, test.second.verdict.status) - order.begin();
  };
  auto& [name, outcome] = *std::ranges::min_element(outcomes, {}, urgency);
  if (!name.empty()) outcome.verdict.detail = fmt::format("{}: {}", name, outcome.verdict.detail);
  return presented(job, std::move(outcome));
}

std::vector<Result> program_results(const Job& job, Station& station, const std::optional<Sanitizer>& sanitizer) {
  if (job.instance->program->reports == Program::Reports::none || station.vacate())
    return {confirmed_result(job, station, [&] { return attempt_program(job, station, sanitizer); })};

  std::vector<Result> results;
  Job part = job;
  for (auto& test : execute_tests(job, sanitizer, "")) {
    const std::string& name = test.first;
    part.lane.result.case_name = job.instance->name + (name.empty() ? "" : std::string(test_separator) + name);
    bool is_first = true;
    results.push_back(confirmed_result(part, station, [&]() -> Outcome {
      if (std::exchange(is_first, false)) return presented(job, std::move(test.second));
      if (auto lost = station.vacate()) return {std::move(*lost)};
      return presented(job, std::move(execute_tests(job, sanitizer, name)[name]));
    }));
  }
  return results;
}

}  // namespace warpcheck
