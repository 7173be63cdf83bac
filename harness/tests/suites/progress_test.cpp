#include "suites/progress.hpp"

#include "suites/lane.hpp"
#include "support/errors.hpp"

namespace warpcheck::kit {
namespace {

class Readers : public LaneTest {
 protected:
  // The events must give the same verdicts wherever a read happens to end.
  void expect_verdicts(const std::function<std::unique_ptr<Progress>(Session&)>& reader, std::string_view events,
                       const Verdicts& expected) {
    for (const std::size_t piece : {std::size_t{1}, std::size_t{7}, events.size()}) {
      Session session(lane_, {});
      const auto progress = reader(session);
      for (std::size_t at = 0; at < events.size(); at += piece) progress->read(events.substr(at, piece));
      session.conclude();
      Verdicts verdicts;
      for (const auto& [test, outcome] : session.tests) verdicts[test] = words_of(attempts_[test] = outcome.attempt);
      EXPECT_EQ(verdicts, expected) << piece;
    }
  }
};

TEST_F(Readers, Ctest) {
  const LaunchOrders orders{.folder = folder_.path()};
  std::vector<CmakeTest> tests;
  for (const char* name : {"Passed ***Failed.", "retried", "killed", "follows"}) {
    tests.push_back({name});
    write_file(orders.driver_log(name), "");
  }
  expect_verdicts(
      [&](Session& session) { return ctest_progress(session, orders, tests); }, R"(    Start 1: Passed ***Failed.
    Start 2: retried
1: 1/4 Test #2: retried ....   Passed    0.00 sec
2/4 Test #2: retried .......***Failed  Error regular expression found in output. Regex=[a
]  0.01 sec
    Start 2: retried
    Test #2: retried .......   Passed    0.01 sec
1/4 Test #1: Passed ***Failed. ....   Passed    0.02 sec
    Start 3: killed
3/4 Test #3: killed ........Subprocess killed***Exception:   0.00 sec
    Start 4: follows
Failed test dependencies: killed
4/4 Test #4: follows .......***Not Run   0.00 sec
)",
      {{"Passed ***Failed.", "pass"}, {"retried", "pass"}, {"killed", "error/host"}, {"follows", "skip/requires"}});
  EXPECT_EQ(attempts_.at("retried").retries, 1);
}

TEST_F(Readers, ACtestTestMayLackALogOnlyIfItsTimeRanOut) {
  const LaunchOrders orders{.folder = folder_.path()};
  const auto reader = [&](Session& session) { return ctest_progress(session, orders, {{"a"}}); };
  expect_verdicts(reader, "    Start 1: a\n1/1 Test #1: a ....***Timeout   0.21 sec\n", {{"a", "fail/timeout"}});
  EXPECT_THROW(expect_verdicts(reader, "    Start 1: a\n1/1 Test #1: a ....   Passed    0.01 sec\n", {}), HostError);
}

TEST_F(Readers, GoogleTest) {
  expect_verdicts(gtest_progress, R"([ RUN      ] A.a
[ RUN      ] Child.b
[  FAILED  ] Child.b (0 ms)
no line break[       OK ] A.a (12 ms)
[ RUN      ] P/A.b/0
wrong
[  FAILED  ] P/A.b/0, where GetParam() = 1 (0 ms)
[ RUN      ] A.c
)",
                  {{"A.a", "pass"}, {"P/A.b/0", "fail/mismatch"}, {"A.c", "fail/crash"}});
  EXPECT_EQ(attempts_.at("A.a").duration_ms, 12);
  EXPECT_EQ(attempts_.at("P/A.b/0").verdict().detail, "wrong");
}

TEST_F(Readers, Catch2AndDoctest) {
  expect_verdicts(catch2_progress, R"(<Catch><TestCase name="a > b &amp; c"><OverallResult success="true"/></TestCase>
<TestCase name="disabled" skipped="true"/>
<TestCase name="should" tags="[!shouldfail]"><OverallResult success="false"/></TestCase>
<TestCase name="may" tags="[!mayfail]"><Expression success="false"/><OverallResult success="true"/></TestCase>
<TestCase name="skips"><Skip>why</Skip><OverallResult success="true" skips="1"/></TestCase>
<TestCase name="warns"><Expression success="false"/><OverallResultsAsserts failures="0" test_case_success="true"/></TestCase>
<TestCase name="dies"><FatalErrorCondition/><OverallResult success="false"/></TestCase></Catch>)",
                  {{"a > b & c", "pass"},
                   {"should", "fail/mismatch"},
                   {"may", "xfail/mismatch"},
                   {"skips", "skip/requires"},
                   {"warns", "pass"},
                   {"dies", "fail/crash"}});
}

TEST_F(Readers, ABenchmarkCountsTheRepetitionsThatItsAggregatesLeaveOut) {
  const auto row = [](const char* name, int counted) {
    return fmt::format(
        "\n    {{\n\"run_name\": \"{}\", \"aggregate_name\": \"mean\", \"repetitions\": 5, \"iterations\": {}\n    }},",
        name, counted);
  };
  expect_verdicts(benchmark_progress, row("whole", 5) + row("holed", 4),
                  {{"whole", "pass"}, {"holed", "fail/mismatch"}});
}

}  // namespace
}  // namespace warpcheck::kit
