#include "run/program/stage.hpp"

namespace warpcheck::kit {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using ReportsTest = ProgramTest;

TEST_F(ReportsTest, EachTestIsAResultAndACrashStopsNoOther) {
  environment["GTEST_TOTAL_SHARDS"] = "2";
  environment["GTEST_SHARD_INDEX"] = "0";
  add_tests("t", "Four.*");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"t::Four.Passes", "pass"},
                                          {"t::Four.Crashes", "fail/crash"},
                                          {"t::Four.Fails", "fail/mismatch"},
                                          {"t::Four.Skips", "skip/requires"}}))
      << outcome;
  EXPECT_THAT(detail(outcome, "t::Four.Fails"), AllOf(HasSubstr("t.yaml:"), HasSubstr("<a & b>")));
  EXPECT_THAT(detail(outcome, "t::Four.Skips"), HasSubstr("needs two GPUs"));
  EXPECT_THAT(detail(outcome, "t::Four.Crashes"), HasSubstr("SIGSEGV"));
  EXPECT_EQ(outcome.exit_code, 1);
}

TEST_F(ReportsTest, AHangOrAnEarlyExitIsLaidOnItsTest) {
  add_tests("t", "Rough.*", "timeout: 2\nknown: {test: '*.Hangs', cause: timeout, why: It sleeps.}");
  EXPECT_EQ(run().verdicts(), (Verdicts{{"t::Rough.Hangs", "xfail/timeout"},
                                        {"t::Rough.Exits", "fail/crash"},
                                        {"t::Rough.DISABLED_Off", "skip/requires"},
                                        {"t::Rough.Passes", "pass"}}));
}

TEST_F(ReportsTest, AFailedCallIsTracedToItsTestAndSparesTheVictims) {
  add_tests("t", "Sticky.*");
  EXPECT_EQ(
      run().verdicts(),
      (Verdicts{{"t::Sticky.Before", "pass"}, {"t::Sticky.Faults", "fail/cuda_error"}, {"t::Sticky.Victim", "pass"}}));
}

TEST_F(ReportsTest, WhatIsNoTestsDoingFailsTheCase) {
  add_tests("empty", "Nothing.*");
  add_tests("together", "Together.*");
  add_tests("teardown", "Teardown.*");
  add_tests("setup", "Setup.*:Four.Fails", "known: {test: Four.Fails, why: It must not explain the exit code.}");
  add_actor("other", "reports: gtest");
  const Outcome outcome = run();
  Verdicts verdicts = outcome.verdicts();
  EXPECT_NE(verdicts.extract("setup::Setup.NeverRuns").mapped(), "pass");
  EXPECT_EQ(verdicts, (Verdicts{{"empty", "fail/stdout"},
                                {"other", "fail/stdout"},
                                {"together::Together.Primes", "pass"},
                                {"together::Together.Faults", "flaky/cuda_error"},
                                {"teardown", "fail/exit_code"},
                                {"teardown::Teardown.Passes", "pass"},
                                {"setup::Four.Fails", "xfail/mismatch"},
                                {"setup", "fail/exit_code"}}))
      << outcome;
  EXPECT_THAT(detail(outcome, "setup"), HasSubstr("no handle"));
}

TEST_F(ReportsTest, AKnownCrashHidesNothingThatCameBeforeIt) {
  const char* known = "known: {test: Zero.Crashes, cause: crash, why: Reported.}";
  add_tests("setup", "Setup.*:Zero.*", known);
  add_fixture("prints", "tests.cpp",
              fmt::format("flags: [-x, c++, -lineinfo, -lgtest_main, -lgtest]\nprogram: {{reports: gtest, args: "
                          "['--gtest_filter=Zero.*'], never_prints: [nan]}}\n{}",
                          known));
  const Outcome outcome = run();
  EXPECT_EQ(verdict_of(outcome.result("setup")), "fail/exit_code") << outcome;
  EXPECT_EQ(verdict_of(outcome.result("prints")), "fail/stdout") << outcome;
}

TEST_F(ReportsTest, TestsAreChosenAndKnownByName) {
  add_tests("t", "Four.*");
  EXPECT_EQ(run({"t::Four.Passes"}).verdicts(), (Verdicts{{"t::Four.Passes", "pass"}}));
  EXPECT_EQ(run({"t::Four.Passes", "t"}).rows().size(), 4U);
  const Outcome mistyped = run({"t::Four.Pases"});
  EXPECT_EQ(mistyped.exit_code, 2);
  EXPECT_THAT(mistyped.errors, HasSubstr("did you mean 'Four.Passes'"));

  configure("known: [{case: 't::*.Fails', why: Bad sums.}]");
  EXPECT_EQ(run({"t::*.Fails", "t::*.Passes"}).verdicts(),
            (Verdicts{{"t::Four.Fails", "xfail/mismatch"}, {"t::Four.Passes", "pass"}}));
}

TEST_F(ReportsTest, EachBenchmarkIsAResultWithItsTime) {
  add_fixture(
      "b", "benchmarks.cpp",
      "flags: [-x, c++, -lbenchmark]\nprogram: {reports: benchmark, args: [--benchmark_report_aggregates_only=true]}");
  const Outcome outcome = run();
  const std::string refused = "b::refuses/iterations:1/repeats:3";
  const std::string once = "b::takes<int*>/2/iterations:3/manual_time";
  const std::string repeated = "b::takes<int>/5/iterations:1/repeats:3/manual_time";
  ASSERT_EQ(outcome.verdicts(),
            (Verdicts{{once, "pass"}, {repeated, "pass"}, {refused, "fail/mismatch"}, {"b::crashes", "fail/crash"}}))
      << outcome;
  EXPECT_NEAR(outcome.result(once).at("time_ms").get<double>(), 2, 1e-6);
  EXPECT_NEAR(outcome.result(repeated).at("time_ms").get<double>(), 5, 1e-6);
  EXPECT_EQ(detail(outcome, refused), "wrong sum");
}

}  // namespace
}  // namespace warpcheck::kit
