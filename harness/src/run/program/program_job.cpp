#include "run/program/program_job.hpp"

#include <algorithm>
#include <utility>

#include "model/test_id.hpp"
#include "run/program/cmake_tests.hpp"
#include "run/program/junit_command.hpp"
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
    if (verdict.passed()) verdict = judge_never_prints(program, run);
    if (!verdict.passed()) verdict.detail += printed_by(run.process);
  }
  Attempt attempt = Attempt::of(verdict);
  if (sanitizer && is_worth_sanitizing(*job.instance, verdict))
    attempt.verdicts.push_back(verdict_of(sanitize_program(job, {}, *sanitizer, exit), *sanitizer, *job.instance));
  return attempt;
}

// The tests of one lane.
class Tests {
 public:
  Tests(const Job& job, Station& station, const std::optional<Sanitizer>& sanitizer)
      : job_(job),
        station_(station),
        sanitizer_(sanitizer),
        junit_(job.instance->program->reports == Program::Reports::junit ? junit_framework_for(job) : nullptr) {}

  std::vector<Result> results() {
    const TestAttempts first = execute("");
    const auto has_failed = [](const auto& test) { return is_failure(test.second.verdict().status); };
    failures_ = std::ranges::count_if(first, has_failed);
    std::map<std::string, Result> results;
    for (const auto& test : first)
      results[test.first] = result_for(test, [&] { return second_attempt_at(test.first); });
    // A test may fail only while the others' failures are being confirmed.
    for (const auto& test : together_.value_or(TestAttempts())) {
      if (has_failed(test) && !(first.contains(test.first) && has_failed(*first.find(test.first))))
        results[test.first] = result_for(test, [&] { return attempt_among(first, test.first); });
    }
    std::vector<Result> in_order;
    for (auto& [test, result] : results) in_order.push_back(std::move(result));
    return in_order;
  }

 private:
  Result result_for(const TestAttempts::value_type& test, const std::function<Attempt()>& confirm) const {
    Job part = job_;
    part.test = test.first;
    part.lane.result.case_name = TestId{job_.instance->name, part.test}.text();
    part.lane.result.test = part.test;
    bool is_first = true;
    return confirmed_result(part, station_,
                            [&] { return std::exchange(is_first, false) ? finished(job_, test.second) : confirm(); });
  }

  Attempt attempt_among(const TestAttempts& attempts, const std::string& test) const {
    if (attempts.contains(test)) return finished(job_, attempts.at(test));
    return Attempt::of(test.empty() ? Verdict::pass() : Verdict::skipped(Cause::requirement, "it did not run again"));
  }

  // Returns the verdicts of all of the `repeat` executions. `only` names one test to run alone, or is empty.
  TestAttempts execute(const std::string& only) const {
    TestAttempts attempts;
    for (int pass = 0; pass < job_.instance->repeat; ++pass) {
      for (auto& [name, attempt] : execute_once(only)) attempts[name].go_on_with(std::move(attempt));
      if (std::ranges::none_of(attempts, [](const auto& test) { return test.second.passed(); })) break;
    }
    return attempts;
  }

  TestAttempts execute_once(const std::string& only) const {
    if (job_.instance->program->cmake) return run_cmake_tests(job_, sanitizer_, only);
    SuiteRun run(job_, junit_ ? *junit_ : framework_for(job_.instance->program->reports), sanitizer_);
    return only.empty() ? run.run_chosen() : run.run_alone(only);
  }

  // A failure is confirmed alone, unless there are so many that running everything once more is cheaper.
  Attempt second_attempt_at(const std::string& test) {
    constexpr std::size_t most_confirmed_alone = 25;
    if (!together_) {
      if (auto lost = station_.release_device()) return Attempt::of(std::move(*lost));
      if (failures_ > most_confirmed_alone || (junit_ && !junit_->can_choose_tests())) together_ = execute("");
    }
    return together_ ? attempt_among(*together_, test) : attempt_among(execute(test), test);
  }

  const Job& job_;
  Station& station_;
  const std::optional<Sanitizer>& sanitizer_;
  std::unique_ptr<Framework> junit_;
  std::size_t failures_ = 0;
  std::optional<TestAttempts> together_;
};

}  // namespace

std::vector<Result> program_results(const Job& job, Station& station, const std::optional<Sanitizer>& sanitizer) {
  std::optional<FolderLock> lock;
  // CTest's tests run within the build folder and may write there, so the GPUs take turns.
  if (job.built->external)
    lock.emplace(job.built->external->folder,
                 job.instance->program->cmake ? FolderLock::Kind::exclusive : FolderLock::Kind::shared);
  if (job.instance->has_tests() && !station.release_device()) return Tests(job, station, sanitizer).results();
  return {confirmed_result(job, station, [&] {
    return attempt_alone(job, station, [&] { return execute_whole_program(job, sanitizer); });
  })};
}

}  // namespace warpcheck
