#include <gmock/gmock.h>

#include "kit/sandbox.hpp"
#include "run/program/stage.hpp"

namespace warpcheck {
namespace {

using namespace kit;
using testing::AllOf;
using testing::HasSubstr;

class Drivers : public ProgramTest {
 protected:
  Drivers() {
    use_fake_gpus("9.0", "580.178.04");
    install_fake_driver("590.48.01");
    newest = install_fake_driver("595.45.04");
    configure("drivers: [system, 590, drivers/595.45.04]");
    add_copy_case("a");
  }

  fs::path newest;
  const Verdicts broken_from_590{
      {"580.178.04", "pass"}, {"590.48.01", "fail/mismatch"}, {"595.45.04", "fail/mismatch"}};
};

TEST_F(Drivers, EachLaneRunsUnderEachDriverAndTheQueriesNameTheFirstBadOne) {
  environment["FAKE_BAD_FROM"] = "590";
  EXPECT_EQ(run({"--junit", "j.xml", "--record", "r.jsonl"}).verdicts({"driver"}), broken_from_590);
  EXPECT_EQ(sql("SELECT DISTINCT driver_name FROM results WHERE kernel_driver = '580.178.04'").size(), 3);
  EXPECT_THAT(read_file(path() / "j.xml"), HasSubstr("driver-590]"));
  EXPECT_THAT(warpcheck({"import", "r.jsonl", "--db", "copy"}).output, HasSubstr("3 results added"));
  EXPECT_THAT(warpcheck({"blame"}).output,
              HasSubstr("under driver 590.48.01 and later on the only GPU; last good 580.178.04"));
  EXPECT_THAT(warpcheck({"regressions"}).output, HasSubstr("passes with 580.178.04, not with 590.48.01"));
  EXPECT_EQ(warpcheck({"show", "a", "--driver", "595", "--json"}).result("a")["driver_name"], newest.string());
  EXPECT_THAT(warpcheck({"run"}).output,
              AllOf(HasSubstr("driver 580.178.04   driver 590.48.01"), HasSubstr("--driver ")));

  configure("");
  EXPECT_EQ(run({"--failed", "latest"}).verdicts({"driver"}),
            (Verdicts{{"590.48.01", "fail/mismatch"}, {"595.45.04", "fail/mismatch"}}));
  const nlohmann::json verdict = warpcheck({"triage", "a", "--json"}).rows().back();
  EXPECT_EQ(verdict["culprit"], "driver") << verdict;
  EXPECT_EQ(verdict["last_good_driver"], "580.178.04");
  EXPECT_EQ(verdict["first_bad_driver"], "590.48.01");
}

TEST_F(Drivers, BundlesAndArtifactsReplayUnderTheDriverThatFailed) {
  environment["FAKE_BAD_FROM"] = "590";
  ASSERT_EQ(warpcheck({"build", "--arch", "compute_90", "--bundle", "b"}).exit_code, 0);
  EXPECT_EQ(run({"--bundle", "b", "--artifacts", "kept"}).verdicts({"driver"}), broken_from_590);
  EXPECT_THAT(execute({"sh", "-c", "cat kept/a/*driver-590/README.txt"}).output,
              HasSubstr("--arch compute_90 --driver 590"));
}

TEST_F(Drivers, ConditionsAndProgramsGoByTheLoadedLibrary) {
  add_copy_case("a", "copy", "requires: {driver: '>=590'}");
  add_actor("p",
            "args: [shell, 'case $LD_LIBRARY_PATH in */595.45.04:*:/own) ;; *) kill -SEGV $PPID; esac'], env: "
            "{LD_LIBRARY_PATH: /own}");
  const Verdicts verdicts = run().verdicts({"case_name", "driver"});
  EXPECT_EQ(verdicts.at("a 580.178.04"), "skip/requires");
  EXPECT_EQ(verdicts.at("a 590.48.01"), "pass");
  EXPECT_EQ(verdicts.at("p 590.48.01"), "fail/crash");
  EXPECT_EQ(verdicts.at("p 595.45.04"), "pass");

  configure("");
  environment["LD_LIBRARY_PATH"] = newest;
  EXPECT_EQ(run({"a"}).verdicts({"driver", "driver_name"}), (Verdicts{{"595.45.04 -", "pass"}}));
}

TEST_F(Drivers, ARefusedDriverIsAGapAndTheOthersGoOn) {
  install_fake_driver("575.57.08");
  fs::remove(install_fake_driver("610.43.02") / "libnvidia-ptxjitcompiler.so.1");
  write_file(install_fake_driver("615.1") / "libcuda.so.615.1", "");
  const auto expect_gap = [&](const std::string& driver, const char* words) {
    const Outcome outcome = run({"--driver", "580", "--driver", driver});
    EXPECT_EQ(outcome.exit_code, 3) << outcome;
    EXPECT_THAT(outcome.errors, HasSubstr(words));
    EXPECT_EQ(outcome.verdicts({"driver"}), (Verdicts{{"580.178.04", "pass"}}));
  };
  expect_gap("575", "no older than the module");
  expect_gap("600", "warpcheck-install 600");
  expect_gap("/nowhere", "there is no /nowhere/libcuda.so.1");
  expect_gap("610", "libnvidia-ptxjitcompiler.so.1");
  expect_gap("615", "driver 615: ");
  environment["FAKE_DESKTOP"] = "1";
  expect_gap("590", "only data-centre GPUs");
  EXPECT_EQ(run({"--driver", "sytem"}).exit_code, 2);
}

TEST_F(Drivers, TheyTakeTurnsOnAnExclusiveGpu) {
  environment["FAKE_EXCLUSIVE"] = "1";
  add_copy_case("b");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
  EXPECT_EQ(outcome.rows().size(), 6);
}

TEST_F(Drivers, JobsThatShareARunIdMayEachTakeOneAndAnUpgradeKeepsTheSystemsLanes) {
  add_copy_case("a", "wrong");
  EXPECT_EQ(run({"--run-id", "r", "--driver", "system"}).exit_code, 1);
  EXPECT_EQ(run({"--run-id", "r", "--driver", "590"}).exit_code, 1);
  EXPECT_EQ(run({"--resume", "r", "--driver", "590"}).rows().size(), 0);
  use_fake_gpus("9.0", "585.1");
  EXPECT_EQ(run({"--driver", "system", "--driver", "590", "--fail-on", "new"}).exit_code, 0);
  EXPECT_EQ(run({"--fail-on", "new"}).exit_code, 1);
}

}  // namespace
}  // namespace warpcheck
