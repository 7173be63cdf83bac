#include "bisect/commit_verdict.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <tuple>

#include "history/store/lane_sample.hpp"
#include "model/failure_pattern.hpp"
#include "triage/laboratory.hpp"

namespace warpcheck {
namespace {

bool is_failed_build(const Result& result) { return is_any_failure(result.status) && result.cause == Cause::build; }

}  // namespace

const Result* result_in_lane_of(const Result& failure, const std::vector<Result>& results) {
  const auto likeness = [&](const Result& result) {
    const bool is_related = result.id().instance == failure.id().instance &&
                            (result.test.empty() || failure.test.empty() || result.test == failure.test);
    return std::tuple(is_related, result.toolkit.empty() == failure.toolkit.empty(), result.arch == failure.arch,
                      result.test == failure.test, !result.device.empty(), is_checked(result.status),
                      gravity_of(result.status));
  };
  const auto best = std::ranges::max_element(results, {}, likeness);
  return best != results.end() && std::get<0>(likeness(*best)) ? &*best : nullptr;
}

CommitVerdict judge_commit(const CommitRun& run, const Result& failure) {
  using enum CommitAnswer;
  const Result* result = result_in_lane_of(failure, run.results);
  if (run.is_refused || result == nullptr) return {untestable, !run.is_refused, Cause::none, run.complaint};
  // A test that lacks its program says only that, and its case has the compiler's messages.
  const auto build = std::ranges::find_if(run.results, [&](const Result& other) {
    return other.case_name == failure.id().instance && is_failed_build(other);
  });
  if (is_failed_build(*result) && build != run.results.end()) result = &*build;

  const bool seeks_a_build = failure.cause == Cause::build;
  const auto verdict = [&](CommitAnswer answer) { return CommitVerdict{answer, false, result->cause, result->detail}; };
  if (result->status == Status::error)
    return {untestable, result->cause != Cause::reference, result->cause, result->detail};
  if (result->status == Status::skip) return verdict(untestable);
  if (is_failed_build(*result)) return verdict(seeks_a_build ? fail : untestable);
  // The GPU has gone if the test was only built.
  if (result->status == Status::built && !failure.device.empty()) return {untestable, true, Cause::none, run.complaint};
  if (!is_any_failure(result->status) || seeks_a_build) return {pass};
  if (result->test == failure.test) return verdict(fail);
  // A suite that fails as a whole has not reached the test. One that reports on its tests has not failed as a whole.
  return result->test.empty() ? verdict(untestable) : CommitVerdict{pass};
}

bool is_same_build_failure(const std::string& detail, const std::string& other) {
  // Parallel compilers print their errors in any order.
  const auto errors_of = [](const std::string& text) {
    static const RE2 error(R"((?m)((?:\b(?:error|fatal) ?\S*:|CMake Error|undefined reference|^E   ).*))", RE2::Latin1);
    std::vector<std::string> patterns;
    re2::StringPiece rest(text);
    for (std::string line; RE2::FindAndConsume(&rest, error, &line);) {
      if (!line.starts_with("error: ld returned")) patterns.push_back(failure_pattern(line));
    }
    return patterns;
  };
  const std::vector<std::string> ours = errors_of(detail);
  const std::vector<std::string> theirs = errors_of(other);
  return (ours.empty() && theirs.empty()) || std::ranges::find_first_of(ours, theirs) != ours.end();
}

std::map<std::string, std::string> surroundings_of(const Result& result) {
  return {{"toolkit", result.toolkit_version},
          {"arch", result.arch},
          {"host", result.host},
          {"device", result.device},
          {"device_name", result.device_name},
          {"driver", result.driver},
          {"kernel_driver", result.kernel_driver},
          {"case_hash", result.case_hash}};
}

std::vector<SurroundingsChange> what_else_changed(const Result& last_good, const Result& today) {
  std::vector<SurroundingsChange> changes;
  auto now = surroundings_of(today);
  for (const auto& [what, before] : surroundings_of(last_good)) {
    if (!before.empty() && !now[what].empty() && before != now[what]) changes.push_back({what, before, now[what]});
  }
  return changes;
}

}  // namespace warpcheck
