#include "run/verdict.hpp"

#include <algorithm>

#include "model/lane_verdict.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// Returns the entries of `known` that cover the job's lane and test.
std::vector<KnownFailure> known_failures_of(const Job& job) {
  static const std::vector<std::string> no_libraries;
  std::vector<KnownFailure> covering;
  std::ranges::copy_if(job.instance->known, std::back_inserter(covering), [&](const KnownFailure& known) {
    const bool names_the_test =
        known.is_exact ? std::ranges::count(known.tests, job.test) > 0
                       : known.tests.empty() || (!job.test.empty() && any_glob_matches(known.tests, job.test));
    return names_the_test &&
           holds(known.when, {job.lane.result, job.toolkit != nullptr ? job.toolkit->libraries : no_libraries});
  });
  return covering;
}

Digest kind_of_failure(const Job& job, const Attempt& attempt) {
  Hasher kind;
  for (const Verdict& verdict : attempt.verdicts) kind.add(name_of(verdict.cause)).add(verdict.symptoms.cuda_error);
  return kind.add(job.lane.result.case_name).add(attempt.output_hash).digest();
}

Result result_with(const Job& job, Verdict verdict) {
  Result result = job.lane.result;
  result.status = verdict.status;
  result.cause = verdict.cause;
  result.detail = std::move(verdict.detail);
  result.symptoms = std::move(verdict.symptoms);
  return result;
}

}  // namespace

Result result_of(const Job& job, Verdict verdict) {
  return result_with(job, fold_verdicts(std::vector<VerdictList>{{std::move(verdict)}}, known_failures_of(job)));
}

Result confirmed_result(const Job& job, Station& station, const std::function<Attempt()>& try_once) {
  const std::vector<KnownFailure> known = known_failures_of(job);
  Attempt shown = try_once();  // the result has the measurements of this attempt
  std::vector<VerdictList> seen{shown.verdicts};
  const auto has_failed = [&](const Attempt& attempt) {
    return fold_verdicts({&attempt.verdicts, 1}, known).status == Status::fail;
  };

  if (shown.is_confirmed) {
    seen.push_back(shown.verdicts);
  } else if (!shown.passed() && has_failed(shown) &&
             !station.confirmed_failures.contains(kind_of_failure(job, shown))) {
    if (!job.instance->program) station.change_worker();
    Attempt again = try_once();
    seen.push_back(again.verdicts);
    if (has_failed(again)) {
      if (kind_of_failure(job, again) == kind_of_failure(job, shown))
        station.confirmed_failures.insert(kind_of_failure(job, shown));
      shown = std::move(again);
    } else if (!job.instance->program) {
      station.stop_worker();  // the first process may be the cause
    }
  }
  if (shown.spoiled && !shown.passed()) {
    if (auto lost = station.ensure_worker()) {
      seen.back().push_back(std::move(*lost));
      shown = {};
    }
  }

  if (job.excess) seen.back().push_back(*job.excess);
  Result result = result_with(job, fold_verdicts(seen, known));
  result.attempts = std::ssize(seen);
  result.max_ulp = shown.max_ulp;
  result.output_hash = std::move(shown.output_hash);
  result.time_ms = shown.time_ms;
  if (shown.registers) result.registers = shown.registers;
  return result;
}

}  // namespace warpcheck
