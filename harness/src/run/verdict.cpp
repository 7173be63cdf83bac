#include "run/verdict.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "support/text.hpp"

namespace warpcheck {
namespace {

// Returns the `known` entry that matches this failure or, for a pass, any entry that covers the lane. May be null.
const KnownFailure* known_entry(const Job& job, const Verdict& verdict) {
  static const std::vector<std::string> no_libraries;
  for (const KnownFailure& known : job.instance->known) {
    if (!known.tests.empty() && !any_glob_matches(known.tests, job.test)) continue;
    const bool fits = verdict.passed() || (is_failure(verdict.status) && verdict.cause == known.cause);
    if (fits && holds(known.when, {job.lane.result, job.toolkit != nullptr ? job.toolkit->libraries : no_libraries}))
      return &known;
  }
  return nullptr;
}

Digest kind_of_failure(const Job& job, const Attempt& attempt) {
  return Hasher()
      .add(job.lane.result.case_name)
      .add(name_of(attempt.verdict.cause))
      .add(attempt.verdict.symptoms.cuda_error)
      .add(attempt.output_hash)
      .digest();
}

}  // namespace

Result result_of(const Job& job, Verdict verdict) {
  if (const KnownFailure* known = known_entry(job, verdict)) {
    verdict = {verdict.passed() ? Status::xpass : Status::xfail, known->cause,
               std::string(trim(fmt::format("known: {}\n{}", trim(known->why), verdict.detail))), verdict.symptoms};
  }
  Result result = job.lane.result;
  result.status = verdict.status;
  result.cause = verdict.cause;
  result.detail = std::move(verdict.detail);
  result.symptoms = std::move(verdict.symptoms);
  return result;
}

Result confirmed_result(const Job& job, Station& station, const std::function<Attempt()>& try_once) {
  Attempt attempt = try_once();
  int tries = 1;
  const Digest kind = attempt.verdict.status == Status::fail ? kind_of_failure(job, attempt) : Digest();
  if (attempt.verdict.status == Status::fail && known_entry(job, attempt.verdict) == nullptr &&
      !station.confirmed_failures.contains(kind)) {
    station.stop_worker();
    Attempt again = try_once();
    ++tries;
    if (again.verdict.passed()) {
      attempt.verdict.status = Status::flaky;
      attempt.verdict.detail += "\nit then passed in a fresh process";
    } else if (known_entry(job, again.verdict) == nullptr) {  // a known failure on the retry must not hide the first
      if (kind_of_failure(job, again) == kind) station.confirmed_failures.insert(kind);
      attempt = std::move(again);
    }
  }
  if (attempt.spoiled && !attempt.verdict.passed()) {
    if (auto lost = station.ensure_worker()) attempt = {std::move(*lost)};
  }

  Result result = result_of(job, std::move(attempt.verdict));
  result.attempts = tries;
  result.max_ulp = attempt.max_ulp;
  result.output_hash = std::move(attempt.output_hash);
  result.time_ms = attempt.time_ms;
  if (attempt.registers) result.registers = attempt.registers;
  return result;
}

}  // namespace warpcheck
