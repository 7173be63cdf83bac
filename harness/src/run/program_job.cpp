#include "run/program_job.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "run/verdict.hpp"
#include "suites/driver_log.hpp"
#include "support/errors.hpp"
#include "support/interrupt.hpp"

namespace warpcheck {
namespace {

// Describes what a pass of this job leaves unchecked.
std::vector<std::string> caveats_of(const Job& job) {
  const Case& instance = *job.instance;
  std::vector<std::string> caveats;
  if (!instance.program->allows(0) && !logs_failed_calls(*job.lane.device)) {
    caveats.push_back(fmt::format("driver {} cannot tell whether a CUDA call failed; that needs {} or later",
                                  job.lane.device->driver, first_logging_driver));
  }
  if ((instance.limits.registers || instance.limits.spill_bytes) && !job.lane.result.registers)
    caveats.emplace_back("`limits` are on machine code, and this GPU loads none from the program");
  return caveats;
}

// Puts the verdicts into the user's terms, and has the GPU checked after a failure, as it is after a worker's death.
Attempt finished(const Job& job, Attempt attempt) {
  for (Verdict& verdict : attempt.verdicts) {
    verdict.detail = verdict.passed() ? std::string(trim(verdict.detail + "\n" + join(caveats_of(job), "\n")))
                                      : with_yaml_places(std::move(verdict.detail), *job.instance);
    attempt.spoiled = attempt.spoiled || verdict.status == Status::fail;
  }
  return attempt;
}

class SuiteJob {
 public:
  SuiteJob(const Job& job, Suite& suite, const Lease& lease, const std::function<void(Result)>& report)
      : job_(job), suite_(suite), lease_(lease), report_(report) {}

  bool run(const TestChoice& choice, const std::string& build_failure) {
    settled_ = choice.except;
    try {
      attempt(0, choice);
      // The failed tests run again together, so that their number does not multiply the cost of starting.
      std::set<std::string> again;
      for (const auto& [test, attempts] : open_) {
        if (attempts.wants_another(lease_.station())) again.insert(test);
      }
      if (!again.empty()) attempt(1, again.contains("") || !suite_.can_choose() ? choice : TestChoice{.only = again});
      if (again.contains("") && !was_heard_of_) open_.at("").set(1, Attempt::of(Verdict::pass()));
    } catch (const Interrupted&) {
      report_unconfirmed();
      throw;
    } catch (const LateInputError&) {
      report_unconfirmed();
      throw;
    } catch (const std::exception& error) {
      blame_the_case(Verdict::unknown(Cause::host, error.what()));
    }
    if (!build_failure.empty() && !settled_.contains(""))
      blame_the_case(build_failure_of({.log = build_failure}, *job_.instance));
    while (!open_.empty()) settle(open_.begin());
    return !has_errors_;
  }

 private:
  using Open = std::map<std::string, Attempts>;

  void report_unconfirmed() const {
    for (const auto& [test, attempts] : open_) report_(attempts.result());
  }

  void attempt(std::size_t number, const TestChoice& choice) {
    was_heard_of_ = false;
    if (auto lost = lease_.clear_gpu()) return blame_the_case(std::move(*lost));
    suite_.attempt(choice, [&](const std::string& test, const Attempt& attempt, bool is_final) {
      hear(number, test, finished(job_, attempt), is_final);
    });
  }

  void hear(std::size_t number, const std::string& test, Attempt attempt, bool is_final) {
    // A part of the suite may fail as a whole for being a part, as when it covers too little of the code.
    if (number > 0 && test.empty() && !open_.contains("")) return;
    was_heard_of_ |= test.empty();
    if (settled_.contains(test)) return hear_again(test, std::move(attempt));
    const auto open = open_.try_emplace(test, job_, test).first;
    Attempts& attempts = open->second;
    // A test that was only waiting for the others keeps its pass.
    if (number > 0 && !attempts.is_empty() && !attempts.has_failed() && !attempt.spoiled) return;
    attempts.set(number, std::move(attempt));
    // If tests cannot be chosen, the second attempt at one is a second attempt at all.
    if (is_final && !test.empty() && !attempts.suspects_the_device() && suite_.can_choose()) return settle(open);
    Result result = attempts.result();
    result.is_provisional = true;
    if (!is_final || result.status != Status::pass) report_(std::move(result));
  }

  // A test that has its result may run again, as a fixture does. A failure must not be lost for that.
  void hear_again(const std::string& test, Attempt attempt) {
    Attempts late(job_, test);
    late.set(0, attempt);
    if (test.empty() || !late.has_failed() || settled_.contains("")) return;
    Verdict verdict = attempt.verdict();
    verdict.detail = fmt::format("{} failed when it ran once more: {}", test, verdict.detail);
    blame_the_case(std::move(verdict));
  }

  void blame_the_case(Verdict verdict) {
    was_heard_of_ = true;
    open_.try_emplace("", job_).first->second.add(std::move(verdict));
  }

  void settle(Open::iterator open) {
    Result result = open->second.settle(lease_.station());
    has_errors_ |= result.status == Status::error;
    settled_.insert(open->first);
    open_.erase(open);
    report_(std::move(result));
  }

  const Job& job_;
  Suite& suite_;
  const Lease& lease_;
  const std::function<void(Result)>& report_;
  Open open_;
  std::set<std::string> settled_;
  bool was_heard_of_ = false;  // the case itself, in the current attempt
  bool has_errors_ = false;
};

}  // namespace

ProgramLane program_lane_of(const Job& job, const std::optional<ExternalBuild>& project, const Lease& lease,
                            const fs::path& watcher) {
  const auto waits_out = [&](bool is_refused) {
    return lease.station().waits_out(is_refused, Seconds(job.instance->timeout));
  };
  return {*job.instance,    *job.lane.device, job.toolkit, job.built->product,
          job.built->archs, project,          watcher,     waits_out};
}

Result run_program_job(const Job& job, const ProgramLane& lane, const Lease& lease, const Sanitizer* sanitizer) {
  return confirmed_result(job, lease.station(), [&] {
    if (auto lost = lease.clear_gpu()) return Attempt::of(std::move(*lost));
    return finished(job, attempt_program(lane, sanitizer));
  });
}

bool run_suite_job(const Job& job, Suite& suite, const TestChoice& choice, const Lease& lease,
                   const std::function<void(Result)>& report) {
  return SuiteJob(job, suite, lease, report).run(choice, suite.build_failure());
}

}  // namespace warpcheck
