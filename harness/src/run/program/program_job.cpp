#include "run/program/program_job.hpp"

#include <algorithm>
#include <utility>

#include "model/case_name.hpp"
#include "run/program/program_suite.hpp"
#include "run/program/program_verdict.hpp"
#include "run/sanitizer_job.hpp"
#include "run/verdict.hpp"

namespace warpcheck {
namespace {

// Puts the verdicts into the user's terms, and has the GPU checked after a failure, as it is after a worker's death.
Attempt finished(const Job& job, Attempt attempt) {
  for (Verdict& verdict : attempt.verdicts) {
    verdict.detail = verdict.passed() ? caveats_of(job) : with_yaml_places(std::move(verdict.detail), *job.instance);
    attempt.spoiled = attempt.spoiled || verdict.status == Status::fail;
  }
  return attempt;
}

// Executes with no worker on the GPU.
Attempt attempt_alone(const Job& job, Station& station, const std::function<Attempt()>& execute) {
  if (auto lost = station.release_device()) return Attempt::of(std::move(*lost));
  return finished(job, execute());
}

Attempt execute_whole_program(const Job& job, const std::optional<Sanitizer>& sanitizer) {
  const Program& program = *job.instance->program;
  Verdict verdict;
  Exit exit;
  for (int pass = 0; pass == 0 || (pass < job.instance->repeat && verdict.passed()); ++pass) {
    const ProgramRun run = run_program(job, {});
    exit = run.process.exit;
    verdict = judge_process(job, run);
    if (verdict.passed()) verdict = judge_exit_code(program, run.process);
    if (verdict.passed()) verdict = judge_stdout(program, run.process);
    if (!verdict.passed()) verdict.detail += printed_by(run.process);
  }
  Attempt attempt = Attempt::of(verdict);
  if (sanitizer && is_worth_sanitizing(*job.instance, verdict))
    attempt.verdicts.push_back(verdict_of(sanitize_program(job, {}, *sanitizer, exit), *sanitizer, *job.instance));
  return attempt;
}

// Returns the verdicts of all of the `repeat` executions. `only` names one test to run alone, or is empty.
TestAttempts execute_tests(const Job& job, const std::optional<Sanitizer>& sanitizer, const std::string& only) {
  TestAttempts attempts;
  for (int pass = 0; pass < job.instance->repeat; ++pass) {
    SuiteRun run(job, sanitizer);
    for (auto& [name, attempt] : only.empty() ? run.run_chosen() : run.run_alone(only))
      attempts[name].go_on_with(std::move(attempt));
    if (std::ranges::none_of(attempts, [](const auto& test) { return test.second.passed(); })) break;
  }
  return attempts;
}

}  // namespace

std::vector<Result> program_results(const Job& job, Station& station, const std::optional<Sanitizer>& sanitizer) {
  if (job.instance->program->reports == Program::Reports::none || station.release_device()) {
    return {confirmed_result(job, station, [&] {
      return attempt_alone(job, station, [&] { return execute_whole_program(job, sanitizer); });
    })};
  }

  std::vector<Result> results;
  Job part = job;
  for (auto& test : execute_tests(job, sanitizer, "")) {
    part.test = test.first;
    part.lane.result.case_name = CaseName{job.instance->name, part.test}.text();
    const auto run_again = [&] {
      TestAttempts again = execute_tests(job, sanitizer, part.test);
      return again.contains(part.test) ? again.at(part.test) : Attempt::of(Verdict::pass());
    };
    bool is_first = true;
    results.push_back(confirmed_result(part, station, [&] {
      return std::exchange(is_first, false) ? finished(job, std::move(test.second))
                                            : attempt_alone(job, station, run_again);
    }));
  }
  return results;
}

}  // namespace warpcheck
