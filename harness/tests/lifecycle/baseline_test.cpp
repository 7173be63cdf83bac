// A suite must not lose tests or failures between one run and the next.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "kit/sandbox.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {
namespace {

using testing::HasSubstr;

class SuiteNights : public testing::Test, protected Sandbox {
 protected:
  SuiteNights() {
    use_fake_gpus("9.0 9.0");
    configure("known: known.yaml");
    add_suite("");
  }

  void add_suite(std::string_view yaml) const {
    add_case("s", fmt::format("program: {{command: '. ./suite.sh', reports: junit}}\n{}", yaml));
  }

  // A test whose name begins with "bad" fails. The script goes on with `ending` once the report is written.
  void set_tests(const Words& names, std::string_view ending = "") const {
    std::string tests;
    for (const std::string& name : names)
      tests += fmt::format(R"(<testcase name="{}">{}</testcase>)", name, name.starts_with("bad") ? "<failure/>" : "");
    write("suite.sh", fmt::format("echo '<testsuite>{}</testsuite>' >\"$WARPCHECK_REPORT\"\n{}\nexit {}\n", tests,
                                  ending, contains(tests, "failure") ? 1 : 0));
  }

  void expect_night(int exit_code, Words words = {}) const {
    words.insert(words.end(), {"--fail-on", "new,coverage"});
    const Outcome outcome = run(words);
    EXPECT_EQ(outcome.exit_code, exit_code) << outcome;
    EXPECT_EQ(warpcheck({"gate", "--fail-on", "new,coverage"}).exit_code, exit_code) << outcome;
  }

  void accept() const { EXPECT_EQ(warpcheck({"accept", "--why", "It is meant."}).exit_code, 0); }

  void pass_a_night_without_gpus() {
    use_fake_gpus("");
    expect_night(3);
    use_fake_gpus("9.0 9.0");
  }

  // Imports the record of a run that another host made, after `edit` has changed its text.
  void import_run(const std::string& id, const std::function<std::string(std::string)>& edit, Words flags = {}) const {
    run({"--run-id", id, "--device", "0", "--record", "record.jsonl", "--db", "host.db"});
    write("record.jsonl", edit(read_file(path() / "record.jsonl")));
    flags.insert(flags.begin(), {"import", "record.jsonl"});
    warpcheck(flags);
  }
};

TEST_F(SuiteNights, AnOldFailureOfTheProgramDoesNotExcuseTestsThatNoLongerRun) {
  set_tests({"a", "b"}, "kill -ABRT $$");
  expect_night(1);
  expect_night(0);
  write("suite.sh", "kill -ABRT $$");
  expect_night(1);
}

TEST_F(SuiteNights, NorDoesAKnownOne) {
  add_suite("known: {cause: crash, why: It crashes as it ends.}");
  set_tests({"a", "b"}, "kill -ABRT $$");
  expect_night(0);
  write("suite.sh", "kill -ABRT $$");
  expect_night(1);
  EXPECT_THAT(warpcheck({"regressions"}).output, HasSubstr("s::b"));
}

TEST_F(SuiteNights, NarrowingARunExcusesOnlyWhatItLeftOut) {
  add_copy_case("other");
  add_copy_case("third");
  set_tests({"a", "b", "c", "d"});
  expect_night(0);
  for (const Words& words : {Words{"--exclude-device", "1"}, {"s"}, {"other"}, {"s::a"}, {}}) expect_night(0, words);
  set_tests({"a", "b", "c"});
  expect_night(1, {"s"});
  expect_night(1);
  set_tests({"a", "b"});
  expect_night(1, {"--exclude-device", "1"});
  expect_night(1);
  expect_night(1);
  accept();
  expect_night(0);
  fs::remove(path() / "cases/other.yaml");
  expect_night(1, {"--exclude-device", "1"});
}

TEST_F(SuiteNights, AnIncompleteNightHidesNoLossAndMakesNoOldFailureNew) {
  set_tests({"a", "b", "bad"});
  expect_night(1);
  pass_a_night_without_gpus();
  expect_night(0);
  pass_a_night_without_gpus();
  pass_a_night_without_gpus();
  set_tests({"a", "bad"});
  expect_night(1);
  expect_night(1);
}

TEST_F(SuiteNights, AcceptGivesUpNothingForAnIncompleteNight) {
  set_tests({"a"});
  expect_night(0);
  pass_a_night_without_gpus();
  EXPECT_THAT(warpcheck({"accept", "--why", "w"}).output, HasSubstr("no loss of coverage is accepted"));
  set_tests({"b"});
  expect_night(1);
}

TEST_F(SuiteNights, WhatComesBackAfterItsLossWasAcceptedIsOwedAgain) {
  set_tests({"a", "b"});
  expect_night(0);
  for (int round = 0; round < 2; ++round) {
    use_fake_gpus("9.0");
    set_tests({"a"});
    expect_night(1);
    accept();
    EXPECT_THAT(warpcheck({"accept", "--prune"}).output, HasSubstr(round == 0 ? "0 dropped" : " dropped"));
    expect_night(0);
    use_fake_gpus("9.0 9.0");
    set_tests({"a", "b"});
    expect_night(0);
  }
  EXPECT_THAT(warpcheck({"accept", "--prune"}).output, HasSubstr("4 dropped"));
}

TEST_F(SuiteNights, TheConfigCanLowerTheStandard) {
  add_copy_case("k");
  set_tests({"a"});
  configure("archs: [sm_90, compute_80]\npool: {host: 2}");
  environment["WARPCHECK_HOST"] = "host";
  expect_night(0);
  use_fake_gpus("9.0");
  configure("archs: [sm_90]\npool: {host: 1}");
  expect_night(0);
  expect_night(0);
}

TEST_F(SuiteNights, AnAcceptedFailureOfTheProgramIsNewWhenItComesBack) {
  set_tests({"a"}, "kill -ABRT $$");
  expect_night(1);
  accept();
  expect_night(0);
  expect_night(0);
  set_tests({"a"});
  expect_night(0);
  set_tests({"a"}, "kill -ABRT $$");
  expect_night(1);
}

TEST_F(SuiteNights, AWiderConfigForgivesNothing) {
  set_tests({"a"});
  expect_night(0);
  use_fake_gpus("9.0");
  configure("devices: [gpu, cpu]");
  expect_night(1);
}

TEST_F(SuiteNights, AJobThatDoesNotReportIsMissed) {
  set_tests({"a"});
  use_fake_gpus("9.0 8.0");
  for (const char* device : {"0", "1"}) run({"--run-id", "both", "--device", device});
  run({"--run-id", "one", "--device", "0"});
  EXPECT_EQ(warpcheck({"gate", "--fail-on", "coverage"}).exit_code, 1);
}

TEST_F(SuiteNights, ABuildDoesNotTakeTheNightsPlaceInTheReportOrForAccept) {
  add_copy_case("other");
  set_tests({"bad"});
  run({"--label", "n"});
  warpcheck({"build", "other", "--label", "n"});
  warpcheck({"report", "-o", "report"});
  EXPECT_THAT(read_file(path() / "report/index.html"), HasSubstr(" failed</title>"));
  EXPECT_THAT(warpcheck({"accept", "--why", "w"}).output, HasSubstr("s::bad"));
}

TEST_F(SuiteNights, PruneDropsNothingUnaskedNorWhatARedNightRestsOn) {
  set_tests({"a", "b"});
  import_run("old",
             [](std::string text) { return replace_all(std::move(text), R"("started":"20)", R"("started":"19)"); });
  import_run("whole", std::identity());
  set_tests({"a"});
  import_run("lost", std::identity());
  EXPECT_THAT(warpcheck({"prune"}).output, HasSubstr("dropped 0 runs"));
  configure("keep_days: 365\nknown: known.yaml");
  EXPECT_THAT(warpcheck({"prune"}).output, HasSubstr("dropped 1 run"));
  EXPECT_THAT(warpcheck({"prune", "--keep-runs", "1"}).output, HasSubstr("dropped 0 runs"));
  EXPECT_EQ(warpcheck({"gate", "--fail-on", "coverage"}).exit_code, 1);
  accept();
  EXPECT_THAT(warpcheck({"prune", "--keep-runs", "1"}).output, HasSubstr("dropped 1 run"));
}

TEST_F(SuiteNights, AFailureIsNewIfANarrowerRunHasSinceSeenItMended) {
  add_copy_case("other");
  set_tests({"bad"});
  expect_night(1);
  write("suite.sh", R"(echo '<testsuite><testcase name="bad"/></testsuite>' >"$WARPCHECK_REPORT")");
  expect_night(0, {"s"});
  expect_night(0, {"other"});
  set_tests({"bad"});
  expect_night(1);
}

TEST_F(SuiteNights, MendingAProgramLosesNothingAndItsFailureIsThenNewAgain) {
  add_copy_case("other");
  set_tests({"a", "b"}, "kill -ABRT $$");
  expect_night(1);
  expect_night(0, {"s::a"});
  EXPECT_THAT(warpcheck({"regressions"}).output, testing::Not(HasSubstr("s::b")));
  set_tests({"a", "b"});
  expect_night(0, {"s"});
  set_tests({"a", "b"}, "kill -ABRT $$");
  expect_night(1);
  set_tests({"a", "b"});
  expect_night(0);
}

TEST_F(SuiteNights, ANightlyFilterHidesNeitherALostCaseNorALostGpu) {
  add_case("o", "program: {command: 'true'}");
  add_case("slow", "tags: slow\nprogram: {command: 'true'}");
  set_tests({"a"});
  expect_night(0);
  use_fake_gpus("9.0");
  expect_night(1, {"--exclude-tag", "slow"});
  expect_night(1, {"--exclude-tag", "slow"});
  accept();
  expect_night(0, {"--exclude-tag", "slow"});
  fs::remove(path() / "cases/o.yaml");
  expect_night(1, {"--exclude-tag", "slow"});
}

TEST_F(SuiteNights, WhatOnlyAnIncompleteNightCheckedIsMissedToo) {
  add_case("killed", "program: {command: 'kill -KILL $$'}");
  set_tests({"a", "b"});
  expect_night(3);
  pass_a_night_without_gpus();
  add_case("killed", "program: {command: 'true'}");
  set_tests({"a"});
  expect_night(1);
}

TEST_F(SuiteNights, ATestThatFailsOnlyWhileAnotherIsConfirmedIsNoPass) {
  write("suite.sh", R"(late=$(test -e seen && echo '<failure/>'); touch seen
echo "<testsuite><testcase name='a'><failure/></testcase><testcase name='b'>$late</testcase></testsuite>" >"$WARPCHECK_REPORT"
exit 1)");
  EXPECT_EQ(run({"--device", "0"}).verdicts(), (Verdicts{{"s::a", "fail/mismatch"}, {"s::b", "flaky/mismatch"}}));
}

TEST_F(SuiteNights, ARunIsNotResumedAtAnotherRevision) {
  const auto commit = [&] {
    execute({"sh", "-c", "git init -q; git -c user.name=n -c user.email=e commit -q --allow-empty -m m"});
  };
  write("suite.sh", "kill -KILL $$");
  commit();
  EXPECT_EQ(run({"--run-id", "r"}).exit_code, 3);
  EXPECT_EQ(run({"--resume", "r"}).exit_code, 3);
  commit();
  EXPECT_THAT(run({"--resume", "r"}).errors, HasSubstr("cannot be resumed: the revision"));

  execute({"git", "add", "suite.sh"});
  EXPECT_EQ(run({"--run-id", "dirty"}).exit_code, 3);
  set_tests({"a"});
  EXPECT_EQ(run({"--resume", "dirty"}).exit_code, 2);
}

TEST_F(SuiteNights, ARecordThatIsCutOffWithinASuiteLosesNoFailure) {
  set_tests({"a", "bad"});
  import_run("whole", std::identity());
  import_run("cut", [](const std::string& text) { return text.substr(0, text.find("s::bad")); });
  EXPECT_EQ(warpcheck({"diff", "whole", "cut", "--fail-on", "new"}).exit_code, 3);
  const Outcome resumed = run({"--resume", "cut", "--device", "0"});
  EXPECT_EQ(resumed.verdicts(), (Verdicts{{"s::bad", "fail/mismatch"}})) << resumed;
  EXPECT_EQ(warpcheck({"gate", "cut"}).exit_code, 1);
}

TEST_F(SuiteNights, AHostsWrongClockDoesNotLoseTheNight) {
  set_tests({"a", "b"});
  import_run("first", std::identity(), {"--as-latest"});
  set_tests({"a"});
  import_run("second",
             [](std::string text) { return replace_all(std::move(text), R"("started":"20)", R"("started":"19)"); },
             {"--as-latest"});
  import_run("third", std::identity(), {"--as-latest"});
  EXPECT_EQ(warpcheck({"prune", "--keep-days", "30"}).exit_code, 0);
  EXPECT_EQ(warpcheck({"gate", "second", "--fail-on", "coverage"}).exit_code, 1);
}

TEST_F(SuiteNights, NothingTakesThePlaceOfTheLatestRun) {
  add_copy_case("other");
  set_tests({"bad"});
  EXPECT_EQ(run({"--run-id", "latest"}).exit_code, 2);
  run();
  EXPECT_EQ(warpcheck({"build", "other"}).exit_code, 0);
  EXPECT_EQ(warpcheck({"prune", "--keep-runs", "1"}).exit_code, 0);
  EXPECT_EQ(warpcheck({"gate"}).exit_code, 1);
}

}  // namespace
}  // namespace warpcheck::kit
