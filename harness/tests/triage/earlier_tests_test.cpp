#include <random>

#include "run/program/projects.hpp"
#include "triage/halving.hpp"

namespace warpcheck::kit {
namespace {

using testing::HasSubstr;

Names numbered_tests(int count) {
  Names tests;
  for (int n = 0; n < count; ++n) tests.push_back(fmt::format("{:04}", n));
  return tests;
}

TEST(Halving, FindsTheTestsThatAFailureNeedsTogether) {
  std::mt19937 random(33);
  for (int round = 0; round < 200; ++round) {
    const Names earlier = numbered_tests(1 + static_cast<int>(random() % 500));
    Names planted;
    std::sample(earlier.begin(), earlier.end(), std::back_inserter(planted), 1 + round % 3, random);
    std::size_t tries = 0;
    const auto fails_after = [&](const Names& tests) { return ++tries, std::ranges::includes(tests, planted); };
    ASSERT_EQ(needed_among(earlier, fails_after), planted);
    ASSERT_LE(tries, 2 * 9 * planted.size());
  }
}

TEST(Halving, StopsAtTestsThatStillFailIfEachLeaksALittle) {
  int tries = 0;
  const auto fails_after = [&](const Names& tests) { return ++tries, tests.size() >= 300; };
  EXPECT_GE(needed_among(numbered_tests(1000), fails_after).size(), 300);
  EXPECT_LE(tries, 81);
}

class EarlierTests : public CmakeProjects {
 protected:
  void add_pytest(std::string_view tests) const {
    write("t.py", tests);
    add_case("u", R"(program:
  command: /usr/bin/python3 -B -m pytest -p no:cacheprovider t.py --junitxml "$WARPCHECK_REPORT"
  reports: junit
  env: {PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1"})");
  }

  void add_hungry_tests() const {
    write("tests.cpp", R"(#include <gtest/gtest.h>
#include <fstream>
bool is_full = getenv("FULL");
void allocate() {
  if (is_full)
    std::ofstream(getenv("CUDA_LOG_FILE"), std::ios::app)
        << "[CUDA][E] Returning 2 (CUDA_ERROR_OUT_OF_MEMORY) from cuMemAlloc_v2\n";
}
TEST(T, Small) {}
TEST(T, Leaks) { is_full = true; EXPECT_FALSE(getenv("LEAKER_FAILS")); }
TEST(T, Idle) {}
TEST(T, Large) { allocate(); }
TEST(T, AlsoLarge) { allocate(); })");
    ASSERT_EQ(execute({"g++", "tests.cpp", "-o", "tests", "-lgtest_main", "-lgtest"}).exit_code, 0);
    add_case("u", "program: {command: ./tests, reports: gtest, allow_cuda_errors: false}");
  }

  nlohmann::json triage(const std::string& name) const {
    const Outcome outcome = warpcheck({"triage", name, "--json"});
    EXPECT_EQ(outcome.exit_code, 0) << outcome;
    return outcome.rows().at(outcome.rows().size() - 1);
  }

  Verdicts verdicts_of_its_command(const nlohmann::json& verdict) const {
    const std::string command = verdict["command"];
    return execute({"sh", "-c", shell_quote(build_folder().native()) + "/" + command + " --json"}).verdicts({"test"});
  }
};

TEST_F(EarlierTests, TwoOfPytestsTogether) {
  add_pytest(R"(modes = set()
def test_z(): modes.add("z")
def test_broken(): assert False
def test_y(): modes.add("y")
def test_victim(): assert modes != {"y", "z"}
def test_a_later(): pass
)");
  ASSERT_EQ(run().exit_code, 1);
  const auto verdict = triage("u::*victim");
  EXPECT_EQ(verdict["culprit"], "earlier_test") << verdict;
  EXPECT_EQ(verdict["earlier_tests"], (Words{"t.test_z", "t.test_y"}));
  EXPECT_EQ(verdicts_of_its_command(verdict),
            (Verdicts{{"t.test_z", "pass"}, {"t.test_y", "pass"}, {"t.test_victim", "flaky/mismatch"}}));
}

TEST_F(EarlierTests, ALeakIsNoFaultOfTheHostButAFullGpuIs) {
  add_hungry_tests();
  const auto verdict = triage("u::T.AlsoLarge");
  EXPECT_THAT(verdict["summary"].get<std::string>(), HasSubstr("runs out of GPU memory after T.Leaks,"));

  const auto expect_of_the_large = [&](const std::string& expected, int exit_code) {
    const Outcome outcome = run();
    for (const char* test : {"T.Large", "T.AlsoLarge"})
      EXPECT_EQ(outcome.verdicts({"test"}).at(test), expected) << outcome;
    EXPECT_EQ(outcome.exit_code, exit_code);
  };
  expect_of_the_large("flaky/cuda_error", 1);
  environment["LEAKER_FAILS"] = "1";
  expect_of_the_large("flaky/cuda_error", 1);
  environment.erase("LEAKER_FAILS");
  environment["FULL"] = "1";
  expect_of_the_large("error/host", 3);
}

TEST_F(EarlierTests, AFileThatOneOfCtestsLeaves) {
  write_project(R"(add_test(sound true)
add_test("leaves a file" touch stale)
add_test(other true)
add_test(victim test ! -e stale))");
  ASSERT_EQ(run().exit_code, 1);
  const auto verdict = triage("ctest::victim");
  EXPECT_EQ(verdict["earlier_tests"], Words{"leaves a file"}) << verdict;
  EXPECT_EQ(verdicts_of_its_command(verdict), (Verdicts{{"leaves a file", "pass"}, {"victim", "fail/mismatch"}}));
}

TEST_F(EarlierTests, NoneIsNamedIfAFileOutlivesItsRun) {
  write("CTestTestfile.cmake", "add_test(leaves touch stale)\nadd_test(other true)\nadd_test(victim test ! -e stale)");
  add_case("u", R"(program: {command: 'ctest --output-junit "$WARPCHECK_REPORT"', reports: junit})");
  ASSERT_EQ(run().exit_code, 1);
  fs::remove(path() / "stale");
  const auto verdict = triage("u::victim");
  EXPECT_EQ(verdict["culprit"], "unsteady") << verdict;
  EXPECT_THAT(verdict["next_steps"].dump(), HasSubstr("a file that outlives a run"));
}

}  // namespace
}  // namespace warpcheck::kit
