#include "run/verdict.hpp"

#include <algorithm>
#include <cmath>

#include "model/lane_verdict.hpp"
#include "suites/judge.hpp"
#include "support/text.hpp"

namespace warpcheck {

Attempts::Attempts(const Job& job, std::string test) : job_(job), test_(std::move(test)) {
  static const std::vector<std::string> no_libraries;
  const auto covers_it = [&](const KnownFailure& known) {
    return (known.tests.empty() || (!test_.empty() && any_glob_matches(known.tests, test_))) &&
           holds(known.when, {job.lane.result, job.toolkit != nullptr ? job.toolkit->libraries : no_libraries});
  };
  for (const std::optional<std::string>& name : {std::optional<std::string>(), std::optional(test_)}) {
    std::ranges::copy_if(std::ranges::equal_range(job.instance->known, name, {}, &KnownFailure::only_test),
                         std::back_inserter(known_), covers_it);
  }
}

void Attempts::set(std::size_t number, Attempt attempt) {
  if (number == 0) crowded_out_.reset();
  if (number == 0 && attempt.shortage != Shortage::none && !attempt.neighbours.empty()) {
    crowded_out_ = attempt.shortage;
    attempt =
        Attempt::of(Verdict::unknown(Cause::host, "it ran short of room beside other tests, and has not run alone"));
  }
  has_run_alone_ = number > 0;
  // A test that is refused memory in a new process too has met no leak.
  const bool is_gpu_full = number > 0 && attempt.has(Cause::host) && was_refused_memory(attempt.verdict()) &&
                           !attempts_.empty() && was_refused_memory(attempts_[0].verdict());
  attempts_.resize(crowded_out_ || is_gpu_full ? 0 : std::min(number, attempts_.size()));
  attempts_.push_back(std::move(attempt));
}

void Attempts::add(Verdict verdict) {
  if (attempts_.empty()) attempts_.emplace_back();
  attempts_.back().verdicts.push_back(std::move(verdict));
}

bool Attempts::is_new_failure(const Attempt& attempt) const {
  return !attempt.passed() && fold_verdicts({&attempt.verdicts, 1}, known_).status == Status::fail;
}

bool Attempts::has_failed() const {
  return std::ranges::any_of(attempts_, [&](const Attempt& attempt) { return is_new_failure(attempt); });
}

bool Attempts::may_have_met_a_leak() const {
  return !test_.empty() && is_new_failure(attempts_.back()) && was_refused_memory(attempts_.back().verdict());
}

// The result has the measurements and the output of this attempt.
const Attempt& Attempts::shown() const {
  return attempts_.size() > 1 && is_new_failure(attempts_[1]) ? attempts_[1] : attempts_[0];
}

Digest Attempts::kind_of_failure(const Attempt& attempt) const {
  Hasher kind;
  for (const Verdict& verdict : attempt.verdicts) kind.add(name_of(verdict.cause)).add(verdict.symptoms.cuda_error);
  return kind.add(job_.instance->name).add(test_).add(attempt.output_hash).digest();
}

bool Attempts::wants_another(const Station& station) const {
  if (crowded_out_) return !has_run_alone_;
  return attempts_.size() == 1 && !attempts_[0].is_confirmed && has_failed() &&
         !station.confirmed_failures.contains(kind_of_failure(attempts_[0]));
}

bool Attempts::suspects_the_device() const { return shown().spoiled && !shown().passed(); }

Result Attempts::settle(const Lease& lease) {
  if (attempts_.size() > 1 && kind_of_failure(attempts_[0]) == kind_of_failure(attempts_[1]))
    lease.station().confirmed_failures.insert(kind_of_failure(attempts_[0]));
  if (auto lost = suspects_the_device() ? lease.check_health() : std::nullopt) {
    add(std::move(*lost));
    for (Attempt& attempt : attempts_) attempt = {.verdicts = attempt.verdicts, .output = attempt.output};
  }
  return result();
}

Result Attempts::result() const {
  std::vector<VerdictList> seen;
  for (const Attempt& attempt : attempts_) seen.push_back(attempt.verdicts);
  // A test that fails only while others are confirmed has passed in another process too.
  if (attempts_[0].passed()) std::ranges::reverse(seen);
  if (attempts_[0].is_confirmed) seen.push_back(seen[0]);
  if (job_.excess) seen.back().push_back(*job_.excess);
  Verdict verdict = fold_verdicts(seen, known_);
  if (verdict.status == Status::flaky && !attempts_[0].neighbours.empty())
    verdict.detail += ", alone; it had failed beside " + join(attempts_[0].neighbours, ", ");
  else if (verdict.status == Status::flaky && !test_.empty() && tells_of_a_full_gpu(verdict.detail))
    verdict.detail += "; if an earlier test has leaked the GPU's memory, `warpcheck triage` names it";

  const Attempt& measured = shown();
  Result result = job_.lane.result;
  result.case_name = TestId{job_.instance->name, test_}.text();
  result.test = test_;
  result.status = verdict.status;
  result.cause = verdict.cause;
  result.detail = std::move(verdict.detail);
  result.symptoms = std::move(verdict.symptoms);
  result.attempts = std::ssize(seen) + measured.retries;
  result.max_ulp = measured.max_ulp;
  result.output_hash = measured.output_hash;
  result.time_ms = measured.time_ms;
  if (measured.duration_ms) result.duration_ms = std::round(*measured.duration_ms * 1000) / 1000;
  if (keeps_output(result.status)) result.output = measured.output;
  if (measured.registers) result.registers = measured.registers;
  return result;
}

Result make_result(const Job& job, Verdict verdict) {
  Attempts attempts(job);
  attempts.add(std::move(verdict));
  Result result = attempts.result();
  result.attempts.reset();
  return result;
}

Result confirmed_result(const Job& job, const Lease& lease, const std::function<Attempt()>& try_once) {
  Station& station = lease.station();
  Attempts attempts(job);
  attempts.set(0, try_once());
  if (!attempts.wants_another(station)) return attempts.settle(lease);
  if (!job.instance->program) station.change_worker();
  Attempt again = try_once();
  // The first process may be the cause.
  if (again.passed()) station.stop_worker();
  attempts.set(1, std::move(again));
  return attempts.settle(lease);
}

}  // namespace warpcheck
