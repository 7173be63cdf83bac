// --spread and --shard, and the ways in which a developer chooses tests.
#include "run/program/crowds.hpp"

namespace warpcheck::kit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Shares : public CrowdTest {
 protected:
  // There are 17 results in all.
  void write_everything() const {
    write_tests(R"(foreach(n RANGE 1 5)
  t(t${n} "test -e ready" FIXTURES_REQUIRED it)
endforeach()
t(sets-up "touch ready" FIXTURES_SETUP it)
t(cleans-up "rm ready" FIXTURES_CLEANUP it)
t(writes "touch file")
t(reads "test -e file" DEPENDS writes))");
    write_pytest("@pytest.mark.parametrize('n', range(4))\ndef test_it(n): pass\n");
    add_copy_case("kernel", "copy", "params: {n: [1, 2, 3]}");
    add_case("whole", "program: {command: 'true'}");
  }
};

TEST_F(Shares, SpreadRunsEachTestOnceForEachModelAndLosesNoCoverage) {
  use_fake_gpus("9.0 9.0 9.0");
  write_everything();
  configure("pool: {here: 3}");
  environment["WARPCHECK_HOST"] = "here";
  ASSERT_EQ(count_of_verdict(run(), "pass"), 3 * 17U);
  for (int night = 0; night < 2; ++night) {
    const Outcome outcome = run({"--spread", "--fail-on", "any,coverage"});
    EXPECT_EQ(outcome.exit_code, 0) << outcome;
    EXPECT_EQ(outcome.verdicts().size(), 17U);
    EXPECT_EQ(count_of_verdict(outcome, "pass"), 17U);
  }
  use_fake_gpus("9.0 8.6 9.0");
  EXPECT_EQ(run({"--spread", "kernel"}).verdicts({"case_name", "device_name"}).size(), 6U);
}

TEST_F(Shares, SpreadBringsAKernelToEachCardOverTheNights) {
  use_fake_gpus("9.0 9.0:wrong 9.0");
  add_copy_case("kernel");
  Verdicts seen;
  for (int night = 0; night < 3; ++night) seen.merge(run({"--spread"}).verdicts({"device"}));
  EXPECT_EQ(seen, (Verdicts{{fake_uuid(0), "pass"}, {fake_uuid(1), "fail/mismatch"}, {fake_uuid(2), "pass"}}));
}

TEST_F(Shares, AFreeCardTakesTheTestsOfABusyOne) {
  use_fake_gpus("9.0 9.0");
  write_tests("foreach(n RANGE 1 4)\nt(t${n} \"meet tests 1\")\nendforeach()");
  add_case("blocks", fmt::format(R"(requires: {{device: {}}}
program: {{command: 'until [ $(cat $NOTES/tests | wc -l) = 4 ]; do sleep 0.05; done'}})",
                                 fake_uuid(0)));
  const Outcome outcome = run({"--spread", "--jobs", "2"});
  EXPECT_EQ(count_of_verdict(outcome, "pass"), 5U) << outcome;
  EXPECT_THAT(starts(), testing::Each(testing::EndsWith(fake_uuid(1))));
}

TEST_F(Shares, ASpreadRunStopsAtItsFirstFailureAndIsResumedOnAnyCard) {
  use_fake_gpus("9.0 9.0");
  write_tests(R"(t(fails false)
foreach(n RANGE 1 3)
  t(waits${n} "until test -e $NOTES/go\ndo sleep 0.05\ndone")
endforeach())");
  const Outcome stopped = run({"--spread", "--fail-fast", "--run-id", "r"});
  EXPECT_EQ(stopped.exit_code, 1) << stopped;
  EXPECT_EQ(stopped.verdicts(), (Verdicts{{"ctest::fails", "fail/mismatch"}}));
  write(elsewhere_ / "go", "");
  const Outcome resumed = run({"--spread", "--resume", "r"});
  EXPECT_EQ(resumed.exit_code, 1) << resumed;
  EXPECT_EQ(resumed.rows().size(), 3U);
  EXPECT_EQ(sql("SELECT * FROM results").size(), 4U);
}

TEST_F(Shares, ShardsRunEachTestOnceWhateverTheirHistoriesAndAllMustArrive) {
  write_everything();
  ASSERT_EQ(run({"--record", elsewhere_ / "times", "--db", elsewhere_ / "1.db"}).exit_code, 0);
  for (const std::string id : {"by-name", "by-time"}) {
    Verdicts all;
    for (const std::string number : {"1", "2", "3"}) {
      EXPECT_NE(warpcheck({"gate", id}).exit_code, 0);
      Words words{"--shard",  number + "/3",        "--run-id", id, "--db", elsewhere_ / (number + ".db"),
                  "--record", elsewhere_ / "record"};
      if (id == "by-time") words.insert(words.end(), {"--times", elsewhere_ / "times"});
      const Outcome shard = run(words);
      EXPECT_EQ(shard.exit_code, 0) << shard;
      for (const auto& result : shard.verdicts()) EXPECT_TRUE(all.insert(result).second) << result.first;
      warpcheck({"import", elsewhere_ / "record"});
      if (number == "2") {
        EXPECT_THAT(warpcheck({"gate", id}).text(), HasSubstr("shard 3/3 is missing"));
      }
    }
    EXPECT_EQ(all.size(), 17U);
    EXPECT_EQ(warpcheck({"gate", id, "--fail-on", "any,coverage"}).exit_code, 0);
  }
}

TEST_F(Shares, AShardMayBeEmptyButNotHideASuiteThatCannotBeListed) {
  add_case("whole", "program: {command: 'true'}");
  const auto exit_codes = [&] {
    return std::vector{run({"--shard", "1/2"}).exit_code, run({"--shard", "2/2"}).exit_code};
  };
  EXPECT_THAT(exit_codes(), ElementsAre(0, 0));
  write_pytest("def test_it(): pass\n");
  write("tests/conftest.py", "raise RuntimeError");
  EXPECT_THAT(exit_codes(), ElementsAre(1, 1));
  for (const char* shard : {"0/2", "3/2", "1", "1/99999999999"}) EXPECT_EQ(run({"--shard", shard}).exit_code, 2);
}

TEST_F(Shares, TestsWhoseNamesChangeRunWholeOrMakeTheRunIncomplete) {
  use_fake_gpus("9.0 9.0");
  write_pytest("@pytest.mark.parametrize('n', [os.getpid()])\ndef test_it(n): pass\n");
  EXPECT_EQ(run({"--spread"}).exit_code, 3);
  const Outcome whole = run({"--parallel", "2", "--device", "0"});
  EXPECT_EQ(whole.exit_code, 0) << whole;
  EXPECT_EQ(whole.rows().size(), 1U);
}

TEST_F(Shares, GroupsThatShareACardTakeTheirTestsInTurn) {
  use_fake_gpus("9.0 9.0 9.0");
  write_tests("t(a true)\nt(b true)\nt(c true)", "gpus: 2");
  EXPECT_EQ(run({"--spread"}).verdicts(), (Verdicts{{"ctest::a", "pass"}, {"ctest::b", "pass"}, {"ctest::c", "pass"}}));
}

TEST_F(Shares, ATestIsChosenByItsOwnNameItsNodeIdOrTheFrameworksFlags) {
  write_tests("t(Solver.Large \"sleep 0.2\" LABELS slow)\nt(Solver.Small \"sleep 0.1\")");
  write_pytest(R"(@pytest.mark.parametrize('n', ['a/b', 'c'])
def test_it(n): pass
def test_it_too(): pass
class TestClass:
    def test_method(self): pass
)");
  const auto chosen = [&](const Words& words) {
    const Outcome outcome = run(words);
    EXPECT_EQ(outcome.exit_code, 0) << outcome;
    Words names;
    for (const auto& result : outcome.verdicts({"test"})) names.push_back(result.first);
    return names;
  };
  ASSERT_THAT(warpcheck({"run"}).output, testing::ContainsRegex("The slowest tests:\n[^\n]* s  ctest::Solver"));
  EXPECT_THAT(chosen({"ctest", "--fail-on", "coverage", "--", "-L", "slow"}), ElementsAre("Solver.Large"));
  EXPECT_THAT(chosen({"py", "--", "-k", "too"}), ElementsAre("tests.test_m.test_it_too"));
  EXPECT_THAT(chosen({"Solver.Small", "--fail-on", "coverage"}), ElementsAre("Solver.Small"));
  EXPECT_THAT(chosen({"tests/test_m.py::test_it"}),
              ElementsAre("tests.test_m.test_it[a/b]", "tests.test_m.test_it[c]"));
  EXPECT_THAT(chosen({"py::tests/test_m.py::TestClass", "py::tests/test_m.py::test_it[a/b]"}),
              ElementsAre("tests.test_m.TestClass.test_method", "tests.test_m.test_it[a/b]"));
  EXPECT_THAT(chosen({"test_it_too", "Large"}), ElementsAre("Solver.Large", "tests.test_m.test_it_too"));
  EXPECT_EQ(run({"Solver.Small", "Solver.Absent"}).exit_code, 2);

  use_no_driver();
  EXPECT_EQ(warpcheck({"list", "ctest::absent"}).exit_code, 2);
  EXPECT_EQ(warpcheck({"list"}).output, "ctest\npy\n");
  EXPECT_EQ(warpcheck({"list", "ctest", "--", "-LE", "slow"}).output, "ctest::Solver.Small\n");
  EXPECT_EQ(split(trim(warpcheck({"list", "tests/test_m.py"}).output), '\n').size(), 4U);
}

}  // namespace
}  // namespace warpcheck::kit
