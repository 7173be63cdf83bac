#include "suites/lane.hpp"

namespace warpcheck::kit {
namespace {

// A framework whose tests share a process, and do what the first letter of their names says.
class Scripted final : public Framework {
 public:
  Scripted(Words tests, int& starts) : tests_(std::move(tests)), starts_(starts) {}

  std::optional<Words> list(Session&) override { return tests_; }

  void run(Session& session) override {
    ++starts_;
    struct Deaf final : Progress {
      void read(std::string_view) override {}
    } deaf;
    session.run({{"true"}}, {.progress = &deaf, .takes_log = true});
    bool is_broken = false;
    for (const std::string& test : session.chosen.value_or(tests_)) {
      const char act = test[0];
      if (act == 'o') continue;  // omitted
      if (act == 's') {          // its set-up crashes
        session.complaint = Verdict::failed(Cause::crash, "");
        return;
      }
      session.start(test);
      if (act == 'f') session.log_of(test).drivers = {"libcuda.so.1"};
      if (act == 'c') return;   // crashes
      is_broken |= act == 'f';  // its kernel faults, which only a later call shows
      if (is_broken && (act == 'w' || session.blocks_launches)) session.log_of(test) = log_of_call(700, "cuMemcpy");
      session.end({test, Verdict::pass()});
      if (act == 't') {  // its tear-down crashes
        session.complaint = Verdict::failed(Cause::crash, "");
        return;
      }
    }
    if (is_broken) session.log_of("") = log_of_call(700, "cuCtxSynchronize");
  }

 private:
  Words tests_;
  int& starts_;
};

class Sweeps : public LaneTest {
 protected:
  Verdicts sweep(Words tests, const TestChoice& choice = {}) {
    starts_ = 0;
    return attempt(std::make_unique<Scripted>(std::move(tests), starts_), choice);
  }

  int starts_ = 0;
};

TEST_F(Sweeps, ACrashCostsOneMoreStartInASuiteOfAnySize) {
  for (const int size : {3, 3000}) {
    Words tests;
    for (int n = 0; n < size; ++n) tests.push_back(n == size / 2 ? "crashes" : fmt::format("passes-{}", n));
    Verdicts verdicts = sweep(tests);
    EXPECT_EQ(starts_, 2);
    EXPECT_EQ(verdicts.extract("crashes").mapped(), "fail/crash");
    EXPECT_THAT(verdicts, testing::AllOf(testing::SizeIs(size - 1), testing::Each(testing::Pair(testing::_, "pass"))));
  }
}

TEST_F(Sweeps, ALateFaultIsLaidOnTheTestThatLaunchedIt) {
  const Verdicts expected{
      {"waits-1", "pass"}, {"faults", "fail/cuda_error"}, {"passes", "pass"}, {"waits-2", "pass"}, {"waits-3", "pass"}};
  EXPECT_EQ(sweep({"waits-1", "faults", "passes", "waits-2", "waits-3"}), expected);
  EXPECT_EQ(starts_, 3);
  EXPECT_EQ(sweep({"waits-1", "waits-2", "waits-3", "faults", "passes"}), expected);
  EXPECT_EQ(sweep({"faults"}), (Verdicts{{"faults", "fail/cuda_error"}}));
}

TEST_F(Sweeps, NeitherACrashNorAnotherFaultHidesALateFault) {
  EXPECT_EQ(
      sweep({"faults", "passes", "crashes", "waits"}),
      (Verdicts{{"faults", "fail/cuda_error"}, {"passes", "pass"}, {"crashes", "fail/crash"}, {"waits", "pass"}}));
  EXPECT_EQ(sweep({"f1", "f2", "waits"}),
            (Verdicts{{"f1", "fail/cuda_error"}, {"f2", "fail/cuda_error"}, {"waits", "pass"}}));
}

TEST_F(Sweeps, AnotherTestsCrashDoesNotExplainOneInATearDown) {
  EXPECT_EQ(sweep({"tear-down", "passes", "crashes"}),
            (Verdicts{{"", "fail/crash"}, {"tear-down", "pass"}, {"passes", "pass"}, {"crashes", "fail/crash"}}));
}

TEST_F(Sweeps, ACrashBetweenTestsCostsOnlyTheTestThatItPrecedes) {
  EXPECT_EQ(sweep({"p1", "set-up", "p2"}), (Verdicts{{"p1", "pass"}, {"set-up", "fail/crash"}, {"p2", "pass"}}));
  EXPECT_EQ(sweep({"set-up", "p1", "p2"}), (Verdicts{{"p1", "pass"}, {"set-up", "fail/crash"}, {"p2", "pass"}}));
}

TEST_F(Sweeps, AListedTestThatNeverRunsFailsTheCase) {
  EXPECT_EQ(sweep({"omitted", "passes"}), (Verdicts{{"", "fail/stdout"}, {"passes", "pass"}}));
}

TEST_F(Sweeps, OnlyTheChosenTestsRun) {
  EXPECT_EQ(sweep({"p1", "p2", "crashes"}, {.globs = {"p*"}, .except = {"p1"}}), (Verdicts{{"p2", "pass"}}));
  EXPECT_EQ(sweep({"p1"}, {.except = {"p1"}}), Verdicts());
  EXPECT_EQ(starts_, 0);
  EXPECT_THROW(sweep({"p1"}, {.globs = {"p2"}}), LateInputError);
}

}  // namespace
}  // namespace warpcheck::kit
