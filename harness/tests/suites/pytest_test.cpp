#include "suites/lane.hpp"

namespace warpcheck::kit {
namespace {

using testing::HasSubstr;

class Pytest : public LaneTest {
 protected:
  Verdicts pytest(const std::string& flags, const TestChoice& choice = {}) {
    fs::remove(folder_ / "starts");
    return attempt_command(fmt::format(R"(/usr/bin/python3 -m pytest {} --junitxml "$WARPCHECK_REPORT")", flags),
                           choice);
  }
  void write_tests(std::string_view text) {
    write_file(folder_ / "test_a.py",
               fmt::format("import os, pytest, sys, time\nopen('starts', 'a').write('x')\n{}", text));
  }
  std::size_t starts() const { return fs::file_size(folder_ / "starts"); }
};

TEST_F(Pytest, EachWorkerOfXdistTellsOfItsOwnTests) {
  write_tests(R"(
def test_a(): pass
def test_refused(): open(os.environ["CUDA_LOG_FILE"], "a").write("Returning 701 (X) from cuLaunchKernel\n")
def test_crashes(): os.abort()
def test_z(): time.sleep(0.1)
)");
  const Verdicts expected{{"test_a", "pass"},
                          {"test_a.test_refused", "fail/cuda_error"},
                          {"test_a.test_crashes", "fail/crash"},
                          {"test_a.test_z", "pass"}};
  EXPECT_EQ(pytest(""), expected);
  EXPECT_EQ(starts(), 2);
  EXPECT_EQ(pytest("-n 2"), expected);
  EXPECT_GE(attempts_.at("test_a.test_z").duration_ms, 100);
  EXPECT_EQ(pytest("-n 2", {.globs = {"*z"}}), (Verdicts{{"test_a.test_z", "pass"}}));
}

TEST_F(Pytest, PluginsKeepTheirMeaningAndOneFailureStopsNothing) {
  write_tests(R"(
tries = []
@pytest.mark.timeout(0.1)
def test_slow(): time.sleep(60)
@pytest.mark.flaky(reruns=3)
def test_third_time():
    tries.append(1)
    assert len(tries) == 3
def test_starts_pytest(pytester):
    pytester.makepyfile("def test_inner(): assert 0")
    assert pytester.runpytest_subprocess().ret == pytester.runpytest_inprocess().ret == 1
)");
  EXPECT_EQ(pytest("-x -p pytester"), (Verdicts{{"test_a.test_slow", "fail/timeout"},
                                                {"test_a.test_third_time", "pass"},
                                                {"test_a.test_starts_pytest", "pass"}}));
  EXPECT_EQ(starts(), 1);
  EXPECT_EQ(attempts_.at("test_a.test_third_time").retries, 2);
  EXPECT_THAT(attempts_.at("test_a.test_third_time").verdict().detail, HasSubstr("assert 1 == 3"));
}

TEST_F(Pytest, EachCallOfOneCommandRunsWhateverTheOneBeforeDid) {
  write_tests("def test_fails(): assert 0\ndef test_crashes(): os.abort()");
  write_file(folder_ / "test_b.py", "def test_passes(): pass");
  EXPECT_EQ(pytest("test_a.py && /usr/bin/python3 -m pytest test_b.py"),
            (Verdicts{{"test_a.test_fails", "fail/mismatch"},
                      {"test_a.test_crashes", "fail/crash"},
                      {"test_b.test_passes", "pass"}}));
}

TEST_F(Pytest, ATestThatTwoCallsRunMustPassInBoth) {
  const std::string twice = "&& BAD=1 /usr/bin/python3 -m pytest";
  write_tests("def test_b(): assert 'BAD' not in os.environ");
  EXPECT_EQ(pytest(twice), (Verdicts{{"test_a.test_b", "fail/mismatch"}}));
  EXPECT_EQ(pytest(twice, {.except = {"test_a.test_b"}}), (Verdicts{{"", "error/host"}}));
  EXPECT_EQ(pytest("-m typo " + twice).at(""), "fail/exit_code");
}

TEST_F(Pytest, ASuiteThatCannotGoOnIsNotStartedForEachTest) {
  write_tests("@pytest.mark.parametrize('n', range(9))\ndef test_b(n): pytest.exit('no licence', returncode=0)");
  EXPECT_EQ(pytest(""), (Verdicts{{"", "fail/stdout"}}));
  EXPECT_EQ(starts(), 1);

  write_tests("@pytest.mark.parametrize('n', [os.getpid(), -os.getpid()])\ndef test_b(n): os.abort()");
  EXPECT_EQ(pytest("").at(""), "error/host");
}

TEST_F(Pytest, AModuleThatMayHoldAChosenTestMustLoad) {
  write_tests("def test_b(): pass");
  write_file(folder_ / "test_broken.py", "import absent");
  EXPECT_EQ(pytest("", {.globs = {"*.test_b"}}), (Verdicts{{"test_a.test_b", "pass"}, {"test_broken", "fail/build"}}));
  EXPECT_EQ(pytest("", {.globs = {"test_a.*"}}), (Verdicts{{"test_a.test_b", "pass"}}));
}

TEST_F(Pytest, AnExitCodeThatNoTestExplainsFailsTheCase) {
  write_tests("def test_fails(): assert 0");
  write_file(folder_ / "conftest.py", R"(import pytest
@pytest.hookimpl(hookwrapper=True)
def pytest_runtestloop(session):
    yield
    session.testsfailed += 1  # This is how pytest-cov asks for more coverage.
)");
  EXPECT_EQ(pytest(""), (Verdicts{{"", "fail/exit_code"}, {"test_a.test_fails", "fail/mismatch"}}));
}

TEST_F(Pytest, CapturedOutputIsSearchedAndKept) {
  write_tests("def test_quiet(): pass\ndef test_prints(): print('x' * 100000, 'sum=nan', 'y' * 100000)");
  program().never_prints = {"nan"};
  EXPECT_EQ(pytest(""), (Verdicts{{"test_a.test_quiet", "pass"}, {"test_a.test_prints", "fail/stdout"}}));
  EXPECT_THAT(attempts_.at("test_a.test_prints").output, HasSubstr("x sum=nan y"));
}

TEST_F(Pytest, WithoutThePluginTheReportCounts) {
  write_tests("def test_fails(): assert 0");
  const Verdicts expected{{"test_a.test_fails", "fail/mismatch"}};
  for (const std::string start : {"/usr/bin/python3 -I -m pytest", "env -u PYTEST_PLUGINS /usr/bin/python3 -m pytest"})
    EXPECT_EQ(attempt_command(start + R"( --junitxml "$WARPCHECK_REPORT")"), expected) << start;
}

TEST_F(Pytest, AScriptIsNotStartedToLearnItsFramework) {
  write_file(folder_ / "pytest/run",
             "#!/bin/sh\nprintf x >>starts; echo '<testsuite><testcase name=\"a\"/></testsuite>' >$1");
  fs::permissions(folder_ / "pytest/run", fs::perms::owner_all);
  EXPECT_EQ(attempt_command("pytest/run $WARPCHECK_REPORT", {.globs = {"a"}}), (Verdicts{{"a", "pass"}}));
  EXPECT_EQ(starts(), 1);
}

}  // namespace
}  // namespace warpcheck::kit
