// Runs that are stopped, killed, starved of disk, or crowded.
#include <fcntl.h>

#include <csignal>
#include <random>
#include <thread>

#include "kit/sandbox.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {
namespace {

using testing::HasSubstr;

class Survival : public testing::Test {
 protected:
  Survival() { box.use_fake_gpus("9.0 9.0"); }

  void add_mixed_cases(int count) {
    for (int i = 0; i < count; ++i) {
      box.add_copy_case("case-" + std::to_string(i), i % 10 == 3 ? "wrong" : i % 10 == 7 ? "fault" : "slow");
    }
  }

  // With one builder, the cases reach each GPU in the order of their names.
  Child start(Words arguments) const {
    arguments.insert(arguments.end(), {"--jobs", "1"});
    return Child(box.command(arguments), {{1, log.get()}, {2, log.get()}});
  }

  // Of `a`, `b-hangs` and `c`, the first is recorded and the second spins on both GPUs.
  void wait_until_stuck() const {
    const auto stuck = [&](int gpu) {
      const auto launches = box.launches(gpu);
      return !launches.empty() && launches.back().kernel == "hang";
    };
    ASSERT_TRUE(eventually([&] { return stuck(0) && stuck(1) && stored("night").size() >= 2; }))
        << read_file(box / "log");
  }

  void add_cases_that_get_stuck() {
    box.add_copy_case("a");
    box.add_copy_case("b-hangs", "hang", "timeout: 600");
    box.add_copy_case("c");
  }

  Rows stored(const std::string& run) const {
    return box.sql("select case_name, toolkit, arch, device, status, cause, output_hash from results where run = '" +
                   run + "' order by 1, 2, 3, 4");
  }

  bool nothing_survives() const {
    return eventually([&] { return box.processes().empty(); });
  }

  Sandbox box;
  FileDescriptor log = open_file(box / "log", O_WRONLY | O_CREAT | O_APPEND);
};

class StopSignal : public Survival, public testing::WithParamInterface<int> {};

TEST_P(StopSignal, EndsTheRunAndKeepsItsResultsAndReports) {
  add_cases_that_get_stuck();
  Child run = start({"run", "--run-id", "night", "--junit", "junit.xml", "--record", "record.jsonl"});
  wait_until_stuck();
  kill(run.pid(), GetParam());
  ASSERT_TRUE(eventually([&] { return run.has_exited(); }));
  EXPECT_EQ(run.kill_and_wait().code, 3) << read_file(box / "log");
  EXPECT_TRUE(nothing_survives());

  EXPECT_EQ(box.sql("select distinct status from results"), (Rows{{{"status", "pass"}}}));
  EXPECT_THAT(read_file(box / "junit.xml"), HasSubstr("</testsuites>"));
  EXPECT_THAT(read_file(box / "record.jsonl"), HasSubstr("interrupted"));
  EXPECT_EQ(box.warpcheck({"gate", "night"}).exit_code, 3);
}

INSTANTIATE_TEST_SUITE_P(Signals, StopSignal, testing::Values(SIGINT, SIGTERM));

TEST_F(Survival, WorkersDieWithTheirParent) {
  add_cases_that_get_stuck();
  Child run = start({"run", "--run-id", "night"});
  wait_until_stuck();
  EXPECT_GE(box.processes().size(), 3U);
  kill(run.pid(), SIGKILL);
  EXPECT_TRUE(nothing_survives());
  EXPECT_EQ(box.warpcheck({"gate", "night"}).exit_code, 3);
}

// WARPCHECK_KILL_ROUNDS sets how many moments are tried.
TEST_F(Survival, AKilledRunResumesToTheVerdictsOfAnUnbrokenOne) {
  add_mixed_cases(20);
  ASSERT_EQ(box.run().exit_code, 1);  // Fills the cache, so that the next run's length is typical.
  const auto began = Clock::now();
  ASSERT_EQ(box.run({"--run-id", "unbroken"}).exit_code, 1);
  std::uniform_real_distribution<double> moment(0, Seconds(Clock::now() - began).count());
  const Rows expected = stored("unbroken");
  ASSERT_EQ(expected.size(), 40U);

  std::mt19937 random(7);
  const int rounds = std::stoi(environment_variable("WARPCHECK_KILL_ROUNDS").value_or("5"));
  for (int round = 0; round < rounds; ++round) {
    const std::string id = "round-" + std::to_string(round);
    Child run = start({"run", "--run-id", id});
    std::this_thread::sleep_for(Seconds(moment(random)));
    kill(run.pid(), SIGKILL);
    ASSERT_TRUE(nothing_survives()) << id;

    auto resumed = box.run({"--resume", id});
    if (resumed.exit_code == 2 && stored(id).empty()) resumed = box.run({"--run-id", id});  // Killed before it began.
    EXPECT_EQ(resumed.exit_code, 1) << resumed;
    EXPECT_EQ(stored(id), expected) << id;
    EXPECT_EQ(box.warpcheck({"gate", id}).exit_code, 1) << id;
  }
  EXPECT_EQ(box.execute({"sqlite3", "warpcheck.db", "pragma integrity_check; pragma foreign_key_check"}).text(),
            "ok\n");
}

TEST_F(Survival, ResumingRunsOnlyWhatHasNoVerdict) {
  add_mixed_cases(4);
  box.use_fake_gpus("9.0 9.0:sick");
  ASSERT_EQ(box.run({"--run-id", "night", "--label", "nightly"}).exit_code, 3);
  const auto launches = box.launches(0).size();

  box.use_fake_gpus("9.0 9.0");
  const auto resumed = box.run({"--resume", "night", "--record", "record.jsonl"});
  EXPECT_EQ(resumed.exit_code, 1) << resumed;
  EXPECT_EQ(resumed.rows().size(), 4U);
  box.warpcheck({"import", "record.jsonl", "--db", "other.db"});
  EXPECT_EQ(box.warpcheck({"sql", "--json", "--db", "other.db", "select case_name from results"}).rows().size(), 8U);
  const auto ran = box.launches(0);
  for (const auto& launch : std::span(ran).subspan(launches)) EXPECT_EQ(launch.kernel, "warpcheck_health");
  EXPECT_EQ(box.sql("select label, status, count(*) n from results group by 1, 2"),
            (Rows{{{"label", "nightly"}, {"status", "fail"}, {"n", 2}},
                  {{"label", "nightly"}, {"status", "pass"}, {"n", 6}}}));
}

TEST_F(Survival, ResumingRefusesAnotherPlan) {
  add_mixed_cases(2);
  ASSERT_EQ(box.run({"--run-id", "night"}).exit_code, 0);
  const auto expect_refusal = [&](const Words& arguments) {
    const auto outcome = box.run(arguments);
    EXPECT_EQ(outcome.exit_code, 2) << outcome;
    EXPECT_EQ(outcome.output, "");
  };
  expect_refusal({"--resume", "no-such-run"});
  expect_refusal({"--resume", "night", "--arch", "compute_80"});
  expect_refusal({"--resume", "night", "case-0"});
  EXPECT_EQ(box.run({"--resume", "night"}).exit_code, 0);
  box.add_copy_case("case-1", "copy");
  expect_refusal({"--resume", "night"});
}

TEST_F(Survival, FailedRerunsOnlyTheLanesThatFailed) {
  box.use_fake_gpus("9.0 9.0:wrong");
  box.add_copy_case("good");
  box.add_copy_case("bad", "wrong");
  box.add_copy_case("elsewhere", "copy", "requires: {device: " + fake_uuid(0) + "}");
  ASSERT_EQ(box.run({"--run-id", "night"}).exit_code, 1);

  box.use_fake_gpus("9.0 9.0");
  const auto rerun = box.run({"--failed", "night"});
  EXPECT_EQ(rerun.verdicts({"case_name", "device"}), (Verdicts{{"bad " + fake_uuid(0), "fail/mismatch"},
                                                               {"bad " + fake_uuid(1), "fail/mismatch"},
                                                               {"good " + fake_uuid(1), "pass"}}));
  EXPECT_EQ(rerun.exit_code, 1) << rerun;

  box.add_copy_case("bad", "copy");
  EXPECT_EQ(box.run({"--failed", "night"}).exit_code, 0);
  // A failure that cannot be rerun has not been mended.
  box.use_fake_gpus("9.0");
  EXPECT_EQ(box.run({"--failed", "night"}).exit_code, 3);
}

TEST_F(Survival, FailedTriesAnotherHostsFailureOnTheGpusHere) {
  box.add_copy_case("good");
  box.add_copy_case("bad", "wrong");
  box.environment["WARPCHECK_HOST"] = "node";
  ASSERT_EQ(box.run({"--run-id", "night", "--arch", "compute_80"}).exit_code, 1);
  ASSERT_EQ(box.run({"--run-id", "green", "good"}).exit_code, 0);

  box.environment["WARPCHECK_HOST"] = "desk";
  box.environment["FAKE_NODE"] = "1";
  box.use_fake_gpus("8.6");
  const auto rerun = box.run({"--failed", "night"});
  EXPECT_EQ(rerun.verdicts({"case_name", "arch"}), (Verdicts{{"bad compute_80", "fail/mismatch"}})) << rerun;
  EXPECT_EQ(box.run({"--failed", "green"}).exit_code, 0);
  fs::remove(box / "cases/bad.yaml");
  EXPECT_EQ(box.run({"--failed", "night"}).exit_code, 3);
}

TEST_F(Survival, ConcurrentRunsShareADatabaseAndACache) {
  add_mixed_cases(10);
  box.use_empty_cache();
  std::vector<Outcome> outcomes(8);
  parallel_for(8, [&](std::size_t i, unsigned) { outcomes[i] = box.run({"--run-id", "run-" + std::to_string(i)}); }, 8);
  const Rows first = stored("run-0");
  EXPECT_EQ(first.size(), 20U);
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    EXPECT_EQ(outcomes[i].exit_code, 1) << outcomes[i];
    EXPECT_EQ(stored("run-" + std::to_string(i)), first);
  }
}

// The cache, the temporary files and the database each get a disk that is too small, in a private mount namespace.
TEST_F(Survival, AFullDiskIsNoVerdictAndLeavesNoBadCacheEntry) {
  if (box.execute({"unshare", "--map-root-user", "--mount", "true"}).exit_code != 0) GTEST_SKIP() << "cannot mount";
  box.add_copy_case("good");
  make_folders(box / "disk");
  const std::string script = R"(
    mount -t tmpfs -o size="$1" none disk
    eval "$2" '"$0"' run --json "$3"; echo "exit $?"
    mount -o remount,size=200m disk
    eval "$2" '"$0"' run --json "$3"; echo "exit $?")";
  const std::vector<Words> shortages = {{"8k", "WARPCHECK_CACHE=$PWD/disk", ""},
                                        {"32k", "WARPCHECK_CACHE=$PWD/disk", ""},
                                        {"64k", "WARPCHECK_CACHE=$PWD/cache1 TMPDIR=$PWD/disk", ""},
                                        {"1200k", "WARPCHECK_CACHE=$PWD/cache2 TMPDIR=$PWD/disk", ""},
                                        {"16k", "", "--db disk/history.db"}};
  for (const Words& shortage : shortages) {
    const auto outcome = box.execute({"unshare", "--map-root-user", "--mount", "sh", "-c", script,
                                      build_folder() / "warpcheck", shortage[0], shortage[1], shortage[2]});
    EXPECT_THAT(outcome.output, testing::AllOf(HasSubstr("exit 3\n"), testing::EndsWith("exit 0\n"),
                                               testing::Not(HasSubstr(R"("fail")"))))
        << join(shortage, " ") << "\n"
        << outcome;
  }
}

}  // namespace
}  // namespace warpcheck::kit
