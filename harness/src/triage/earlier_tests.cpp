#include "triage/earlier_tests.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "triage/halving.hpp"
#include "triage/precedents.hpp"

namespace warpcheck {
namespace {

class OrderExperiments {
 public:
  OrderExperiments(const Variant& lane, Result& failure, Laboratory& laboratory, const AddTrial& add)
      : lane_(lane), failure_(failure), laboratory_(laboratory), add_(add) {}

  bool run() {
    const std::set<std::string> company = tests_run_with(failure_, laboratory_.workload());
    const std::vector<Result> results = run_tests(company.size() > 1 ? std::optional(company) : std::nullopt);
    Names earlier;
    for (auto result = results.begin(); result != results.end() && result->test != failure_.test; ++result) {
      if (!result->test.empty()) earlier.push_back(result->test);
    }
    if (earlier.empty() || !shows_the_failure(results, earlier, {Experiment::after_tests})) return false;
    // What those tests leave behind may outlive their run, and would then make every one of them look guilty.
    if (try_alone() != Answer::right) return true;

    const Names needed =
        needed_among(earlier, [&](const Names& some) { return fails_after(some, {Experiment::after_tests}); });
    for (int n = 1; n <= fresh_processes; ++n) {
      if (!fails_after(needed, {Experiment::after_needed, fmt::format(", {} of {}", n, fresh_processes)})) return false;
    }
    try_alone();
    return true;
  }

 private:
  std::vector<Result> run_tests(std::optional<std::set<std::string>> tests) {
    Variant variant = lane_;
    variant.tests = std::move(tests);
    // With repeats, the passes would be reported after the failures.
    variant.instance.repeat = 1;
    return laboratory_.run(variant);
  }

  bool shows_the_failure(const std::vector<Result>& results, const Names& earlier, Trial trial) {
    const Result result = result_like(failure_, results);
    trial = answered(std::move(trial), result, failure_);
    trial.title.insert(0, "after " + words_for(earlier, "test"));
    trial.names = earlier;
    // The second attempt, which makes a result flaky, leaves out the earlier tests.
    if (trial.answer == Answer::unsteady) trial.answer = Answer::wrong;
    // A suite that fails as a whole has not run the test.
    if (trial.answer == Answer::wrong && result.test.empty()) trial.answer = Answer::unclear;
    add_(trial);
    if (trial.answer == Answer::wrong) failure_ = result;
    return trial.answer == Answer::wrong;
  }

  bool fails_after(const Names& earlier, Trial trial) {
    std::set<std::string> tests(earlier.begin(), earlier.end());
    tests.insert(failure_.test);
    return shows_the_failure(run_tests(std::move(tests)), earlier, std::move(trial));
  }

  Answer try_alone() {
    const Trial trial =
        answered({Experiment::again, "alone once more"}, result_like(failure_, laboratory_.run(lane_)), failure_);
    add_(trial);
    return trial.answer;
  }

  const Variant& lane_;
  Result& failure_;
  Laboratory& laboratory_;
  const AddTrial& add_;
};

}  // namespace

bool try_earlier_tests(const Variant& lane, Result& failure, Laboratory& laboratory, const AddTrial& add) {
  return OrderExperiments(lane, failure, laboratory, add).run();
}

}  // namespace warpcheck
