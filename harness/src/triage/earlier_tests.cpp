#include "triage/earlier_tests.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "support/text.hpp"
#include "triage/precedents.hpp"

namespace warpcheck {
namespace {

class Halving {
 public:
  Halving(const TestNames& earlier, const std::function<bool(const TestNames&)>& fails_after)
      : earlier_(earlier), fails_after_(fails_after) {}

  // The test fails after `kept` and `suspects` together, but not after `kept` alone.
  TestNames needed(const TestNames& suspects, const TestNames& kept) {
    if (suspects.size() == 1 || tries_left_ <= 0) return suspects;
    const TestNames first(suspects.begin(), suspects.begin() + std::ssize(suspects) / 2);
    const TestNames second(suspects.begin() + std::ssize(first), suspects.end());
    for (const TestNames& half : {second, first}) {
      --tries_left_;
      if (fails_after_(together(half, kept))) return needed(half, kept);
    }
    const TestNames of_first = needed(first, together(second, kept));
    return together(of_first, needed(second, together(of_first, kept)));
  }

 private:
  TestNames together(const TestNames& some, const TestNames& others) const {
    std::set<std::string_view> wanted(some.begin(), some.end());
    wanted.insert(others.begin(), others.end());
    TestNames tests;
    std::ranges::copy_if(earlier_, std::back_inserter(tests), [&](const auto& test) { return wanted.contains(test); });
    return tests;
  }

  const TestNames& earlier_;
  const std::function<bool(const TestNames&)>& fails_after_;
  int tries_left_ = 80;  // enough for any two among a million
};

class OrderExperiments {
 public:
  OrderExperiments(const Variant& lane, Result& failure, Laboratory& laboratory, const std::function<void(Trial)>& add)
      : lane_(lane), failure_(failure), laboratory_(laboratory), add_(add) {}

  bool run() {
    const std::set<std::string> company = tests_run_with(failure_, laboratory_.workload());
    const std::vector<Result> results = run_tests(company.size() > 1 ? std::optional(company) : std::nullopt);
    TestNames earlier;
    for (auto result = results.begin(); result != results.end() && result->test != failure_.test; ++result) {
      if (!result->test.empty()) earlier.push_back(result->test);
    }
    if (earlier.empty() || !shows_the_failure(results, earlier, {Experiment::after_tests})) return false;
    // What those tests leave behind may outlive their run, and would then make every one of them look guilty.
    if (try_alone() != Answer::right) return true;

    const TestNames needed =
        needed_tests(earlier, [&](const TestNames& some) { return fails_after(some, {Experiment::after_tests}); });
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

  bool shows_the_failure(const std::vector<Result>& results, const TestNames& earlier, Trial trial) {
    const Result result = result_like(failure_, results);
    trial = answered(std::move(trial), result, failure_);
    trial.title.insert(0, "after " + words_for_tests(earlier));
    trial.names = earlier;
    // The second attempt, which makes a result flaky, leaves out the earlier tests.
    if (trial.answer == Answer::unsteady) trial.answer = Answer::wrong;
    // A suite that fails as a whole has not run the test.
    if (trial.answer == Answer::wrong && result.test.empty()) trial.answer = Answer::unclear;
    add_(trial);
    if (trial.answer == Answer::wrong) failure_ = result;
    return trial.answer == Answer::wrong;
  }

  bool fails_after(const TestNames& earlier, Trial trial) {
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
  const std::function<void(Trial)>& add_;
};

}  // namespace

TestNames needed_tests(const TestNames& earlier, const std::function<bool(const TestNames&)>& fails_after) {
  return Halving(earlier, fails_after).needed(earlier, {});
}

bool try_earlier_tests(const Variant& lane, Result& failure, Laboratory& laboratory,
                       const std::function<void(Trial)>& add) {
  return OrderExperiments(lane, failure, laboratory, add).run();
}

std::string words_for_tests(const TestNames& tests) {
  if (tests.size() <= 3) return join(tests, " and ");
  return fmt::format("{} from {} to {}", counted(tests.size(), "test"), tests.front(), tests.back());
}

}  // namespace warpcheck
