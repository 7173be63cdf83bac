// Real Slurm daemons on this machine, with fake GPUs behind them.
#include <fcntl.h>
#include <fmt/format.h>

#include <csignal>

#include "kit/sandbox.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {
namespace {

using testing::HasSubstr;

class Slurm : public testing::Test {
 protected:
  void SetUp() override {
    const Finished started = control("start");
    if (started.exit.code == 77) GTEST_SKIP() << started.output;
    ASSERT_TRUE(started.success()) << started.output;
    box.environment["SLURM_CONF"] = (cluster / "slurm.conf").string();
    equip(1, "9.0 9.0");
    equip(2, "9.0 9.0");
    configure("");
    box.use_fake_gpus("");
    box.add_copy_case("a");
    box.add_copy_case("b");
  }

  void TearDown() override { control("stop"); }

  Finished control(const std::string& verb) const {
    return run_command({{source_folder() / "ci/slurm-cluster", verb, cluster.path()}});
  }

  void equip(int node, const std::string& gpus, const std::string& driver = "595.45.04") const {
    write_file(cluster / ("n" + std::to_string(node) + ".env"),
               "FAKE_NODE=" + std::to_string(node) + "\nFAKE_GPUS=" + gpus + "\nFAKE_DRIVER=" + driver + "\n");
  }

  void configure(const std::string& slurm_keys, const std::string& pool = "{n1: 2, n2: 2}") const {
    box.configure("archs: [sm_90]\ndevices: gpu\npool: " + pool + "\nslurm: {partition: gpu, folder: shared folder, " +
                  slurm_keys + "}");
  }

  // Leaves n2's first GPU spinning in case `b`, and n1 finished.
  Child start_with_n2_stuck() {
    equip(2, "9.0:hangs@4 9.0");
    box.add_copy_case("b", "copy", "timeout: 600");
    return Child(box.command({"run", "--slurm", "--run-id", "night"}), {{1, log.get()}, {2, log.get()}});
  }

  void wait_until_n2_is_stuck() const {
    ASSERT_TRUE(eventually([&] { return box.launches(0, 2).size() > 4 && tally().size() == 2 && queued() == "n2\n"; }))
        << read_file(box / "log");
    ASSERT_TRUE(eventually([&] { return tally() == Words{"n1 pass 4", "n2 pass 3"}; })) << read_file(box / "log");
  }

  std::string queued() const { return box.execute({"squeue", "--noheader", "--format=%n"}).output; }

  Words tally() const {
    Words lines;
    for (const auto& row : box.sql("select host || ' ' || status || coalesce('/' || cause, '') || ' ' || count(*) line "
                                   "from results group by host, status, cause order by 1")) {
      lines.push_back(row["line"]);
    }
    return lines;
  }

  void expect_exit(Child& run, int code) const {
    ASSERT_TRUE(eventually([&] { return run.has_exited(); })) << read_file(box / "log");
    EXPECT_EQ(run.kill_and_wait().code, code) << read_file(box / "log");
  }

  void expect_resume_to_complete() {
    equip(2, "9.0 9.0");
    const auto launches = box.launches(0, 1).size();
    const auto resumed = box.run({"--slurm", "--resume", "night"});
    EXPECT_EQ(resumed.exit_code, 0) << resumed;
    EXPECT_EQ(tally(), (Words{"n1 pass 4", "n2 pass 4"}));
    EXPECT_EQ(box.launches(0, 1).size(), launches);
    EXPECT_EQ(box.warpcheck({"gate", "night"}).exit_code, 0);
  }

  TempFolder cluster;
  Sandbox box;
  FileDescriptor log = open_file(box / "log", O_WRONLY | O_CREAT | O_APPEND);
};

TEST_F(Slurm, EachLaneGetsOneResultAndBlameNamesTheBadDriver) {
  equip(1, "9.0 8.0", "595.45.04");
  equip(2, "9.0:wrong 9.0:wrong", "610.43.02");
  box.add_copy_case("only-n1", "copy", "archs: [sm_80]");
  box.add_copy_case("nowhere", "copy", "archs: [sm_86]");
  const auto outcome = box.run({"--slurm", "--label", "it's night", "--junit", "junit.xml"});
  EXPECT_EQ(outcome.exit_code, 1) << outcome;

  Verdicts expected = {{"only-n1 " + fake_uuid(1, 1), "pass"}, {"nowhere -", "built"}};
  for (const std::string name : {"a ", "b "}) {
    expected[name + fake_uuid(0, 1)] = "pass";
    expected[name + fake_uuid(0, 2)] = expected[name + fake_uuid(1, 2)] = "fail/mismatch";
  }
  EXPECT_EQ(outcome.verdicts({"case_name", "device"}), expected);
  EXPECT_THAT(box.sql("select * from results"), testing::UnorderedElementsAreArray(outcome.rows()));
  EXPECT_EQ(box.sql("select distinct label from results"), (Rows{{{"label", "it's night"}}}));
  EXPECT_THAT(read_file(box / "junit.xml"), HasSubstr("<failure"));
  EXPECT_EQ(box.warpcheck({"gate"}).exit_code, 1);

  const auto likeliest = box.warpcheck({"blame", "--json"}).rows().at(0);
  EXPECT_THAT(likeliest["factors"], testing::Contains("driver"));
  EXPECT_THAT(likeliest["bad"].dump(), HasSubstr("610.43.02"));
  EXPECT_TRUE(fs::is_empty(box / "shared folder"));
}

TEST_F(Slurm, ACancelledJobLosesOnlyWhatItOwed) {
  Child run = start_with_n2_stuck();
  wait_until_n2_is_stuck();
  box.execute({"scancel", "--nodelist=n2"});
  expect_exit(run, 3);
  EXPECT_EQ(tally(), (Words{"n1 pass 4", "n2 error/node_lost 1", "n2 pass 3"}));
  EXPECT_EQ(box.warpcheck({"gate"}).exit_code, 3);
  expect_resume_to_complete();
}

TEST_F(Slurm, ANodeThatNeverStartsIsLost) {
  box.execute({"scontrol", "update", "NodeName=n2", "State=DRAIN", "Reason=test"});
  configure("pending_timeout: 5");
  const auto outcome = box.run({"--slurm", "--run-id", "night"});
  EXPECT_EQ(outcome.exit_code, 3) << outcome;
  EXPECT_EQ(tally(), (Words{"n1 pass 4", "n2 error/node_lost 2"}));
  EXPECT_EQ(queued(), "");

  box.execute({"scontrol", "update", "NodeName=n2", "State=RESUME"});
  configure("");
  expect_resume_to_complete();
}

TEST_F(Slurm, AJobThatIsRefusedDoesNotStopTheOthers) {
  configure("", "{n1: 2, n2: 9}");
  const auto outcome = box.run({"--slurm"});
  EXPECT_EQ(outcome.exit_code, 3) << outcome;
  EXPECT_EQ(tally(), (Words{"n1 pass 4", "n2 error/node_lost 2"}));
  EXPECT_THAT(outcome.output, HasSubstr("sbatch"));
}

TEST_F(Slurm, ASitesBannerAUsersFiltersAnotherClusterAndOtherGpuOptionsChangeNothing) {
  box.write("bin/sbatch", fmt::format(R"(#!/bin/sh
case "$*" in *--gres*--gpus-per-node*) exit 1 ;; esac
printf 'Welcome; hours left:\n250\n'
echo "$({} "$@");cluster"
)",
                                      find_program("sbatch").value_or("").string()));
  box.write(
      "bin/squeue",
      fmt::format("#!/bin/sh\n[ $1 = --clusters=cluster ] || exit 0\nshift\necho CLUSTER: cluster\nexec {} \"$@\"\n",
                  find_program("squeue").value_or("").string()));
  for (const char* program : {"bin/sbatch", "bin/squeue"}) fs::permissions(box / program, fs::perms::owner_all);
  box.environment["PATH"] = (box / "bin").string() + ":" + std::getenv("PATH");
  box.environment["SQUEUE_USERS"] = "nobody";
  configure("options: [--gpus-per-node=2]");
  const auto outcome = box.run({"--slurm"});
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
  EXPECT_EQ(tally(), (Words{"n1 pass 4", "n2 pass 4"}));
}

TEST_F(Slurm, ADamagedRecordLosesOnlyItsNode) {
  Child run = start_with_n2_stuck();
  wait_until_n2_is_stuck();
  const fs::path record = fs::directory_iterator(box / "shared folder")->path() / "n2.jsonl";
  write_all(open_file(record, O_WRONLY | O_APPEND).get(), "not JSON\n", "the record");
  expect_exit(run, 3);
  EXPECT_EQ(tally(), (Words{"n1 pass 4", "n2 error/node_lost 1", "n2 pass 3"}));
  EXPECT_TRUE(eventually([&] { return queued().empty(); }));
}

TEST_F(Slurm, ANodeWithTooFewGpusIsLostCoverage) {
  equip(2, "9.0");
  const auto outcome = box.run({"--slurm"});
  EXPECT_EQ(outcome.exit_code, 3) << outcome;
  EXPECT_EQ(tally(), (Words{"n1 pass 4", "n2 pass 2"}));
  EXPECT_EQ(box.warpcheck({"gate"}).exit_code, 3);
}

TEST_F(Slurm, AMendedGpuIsResumed) {
  equip(2, "9.0 9.0:sick");
  ASSERT_EQ(box.run({"--slurm", "--run-id", "night"}).exit_code, 3);
  EXPECT_EQ(tally(), (Words{"n1 pass 4", "n2 error/device_lost 2", "n2 pass 2"}));
  expect_resume_to_complete();
}

TEST_F(Slurm, FailuresAreRerunWhereTheyHappened) {
  equip(2, "9.0 9.0:wrong@4");
  ASSERT_EQ(box.run({"--slurm", "--run-id", "night"}).exit_code, 1);
  equip(2, "9.0 9.0");
  const auto rerun = box.run({"--slurm", "--failed", "night"});
  EXPECT_EQ(rerun.verdicts({"device"}), (Verdicts{{fake_uuid(1, 2), "pass"}})) << rerun;
  EXPECT_EQ(rerun.exit_code, 0) << rerun;
}

TEST_F(Slurm, CtrlCCancelsTheJobs) {
  Child run = start_with_n2_stuck();
  wait_until_n2_is_stuck();
  kill(run.pid(), SIGINT);
  expect_exit(run, 3);
  EXPECT_TRUE(eventually([&] { return queued().empty() && box.processes().empty(); }));
  EXPECT_EQ(tally(), (Words{"n1 pass 4", "n2 pass 3"}));
}

TEST_F(Slurm, AKilledSubmitterIsResumed) {
  Child run = start_with_n2_stuck();
  wait_until_n2_is_stuck();
  run.kill_and_wait();
  EXPECT_EQ(box.warpcheck({"gate"}).exit_code, 3);
  expect_resume_to_complete();
}

}  // namespace
}  // namespace warpcheck::kit
