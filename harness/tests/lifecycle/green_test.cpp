#include <fmt/format.h>

#include <random>

#include "kit/sandbox.hpp"
#include "run/program/stage.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

using namespace kit;
using testing::HasSubstr;

class Green : public ProgramTest {
 protected:
  // `run` and `gate` must always agree.
  Outcome expect_exit(int code, const Words& arguments = {}) const {
    const Outcome outcome = run(arguments);
    EXPECT_EQ(outcome.exit_code, code) << outcome;
    if (code != 2) {
      EXPECT_EQ(warpcheck({"gate"}).exit_code, code) << outcome;
    }
    return outcome;
  }
};

TEST_F(Green, NoMixOfFaultsAndExcusesPassesWithAFailureOrAnUnjudgedLane) {
  struct Plant {
    std::string kernel;  // or else a program's arguments
    std::string arguments;
    std::string cause;  // empty if it is sound
  };
  const std::vector<Plant> plants{{"copy", "", ""},
                                  {"wrong", "", "mismatch"},
                                  {"overrun", "", "overrun"},
                                  {"skip_last", "", "unwritten"},
                                  {"crash", "", "crash"},
                                  {"fault", "", "cuda_error"},
                                  {"", "exit, 77", ""},
                                  {"", "signal, 9", "host"},
                                  {"", "signal, 11", "crash"},
                                  {"", "fail-unless, MARK, exit, 77", "exit_code"},
                                  {"", "fail-unless, MARK", "exit_code"}};
  std::mt19937 random(15);
  std::set<int> exits;
  for (int round = 0; round < 25; ++round) {
    fs::remove_all(path() / "cases");
    add_copy_case("sound");
    int expected = 0;
    for (int n = 0; n < 3; ++n) {
      const Plant& plant = plants[random() % plants.size()];
      const std::string excuse = random() % 3 > 0 && !plant.cause.empty() && plant.cause != "host" ? plant.cause
                                 : random() % 2 == 0                                               ? "timeout"
                                                                                                   : "mismatch";
      const bool is_skipped = random() % 6 == 0;
      const std::string yaml =
          fmt::format("known: {{cause: {}, why: w}}\n{}", excuse, is_skipped ? "requires: {cc: '8.0'}" : "");
      const std::string arguments =
          replace_all(plant.arguments, "MARK", (path() / fmt::format("mark{}-{}", round, n)).native());
      plant.kernel.empty()
          ? add_actor(std::to_string(n), fmt::format("args: [{}], skip_exit_code: 77", arguments), yaml)
          : add_copy_case(std::to_string(n), plant.kernel, yaml);
      if (!is_skipped && !plant.cause.empty() && plant.cause != excuse)
        expected = std::max(expected, plant.cause == "host" ? 3 : 1);
    }
    SCOPED_TRACE(round);
    expect_exit(expected);
    exits.insert(expected);
  }
  EXPECT_THAT(exits, testing::ElementsAre(0, 1, 3));
}

TEST_F(Green, ANamedToolkitOrTargetMustCheckSomething) {
  add_copy_case("a");
  add_case("b", "source: '__global__ void k() {}'");
  EXPECT_THAT(expect_exit(3, {"--arch", "sm_90", "--arch", "sm_199"}).errors,
              HasSubstr("target sm_199 checked nothing"));
  expect_exit(0, {"--arch", "sm_90", "--arch", "sm_80"});
  use_fake_gpus("9.0", "470.1");
  EXPECT_THAT(expect_exit(3).errors, HasSubstr("checked nothing on a GPU"));
}

TEST_F(Green, ABundleMustHaveWhatTheConfigNamesAndReferencesThatCompile) {
  add_copy_case("a");
  ASSERT_EQ(warpcheck({"build", "--arch", "sm_90", "--bundle", "b"}).exit_code, 0);
  configure("toolkits: ['11.1']\narchs: [sm_90, compute_80]");
  EXPECT_THAT(expect_exit(3, {"--bundle", "b"}).errors,
              testing::AllOf(HasSubstr("no toolkit 11.1"), HasSubstr("not built for compute_80")));
  configure("");
  add_kit_case(
      "a",
      "buffers: {out: {type: int, count: 1}}\nlaunch: {kernel: fill, args: [out, 1]}\nexpect: {out: {expr: nonsense}}");
  EXPECT_EQ(warpcheck({"build", "--arch", "sm_90", "--bundle", "b"}).exit_code, 3);
}

TEST_F(Green, AGpuThatNoCaseAppliesToStillCountsForThePool) {
  use_fake_gpus("9.0 8.0");
  environment["WARPCHECK_HOST"] = "alpha";
  configure("pool: {alpha: 2}");
  add_copy_case("a", "copy", "requires: {cc: '>=9.0'}");
  expect_exit(0);
}

TEST_F(Green, AnotherCauseIsANewFailure) {
  add_copy_case("a", "wrong");
  expect_exit(1);
  EXPECT_EQ(run({"--fail-on", "new"}).exit_code, 0);
  add_copy_case("a", "crash");
  EXPECT_EQ(run({"--fail-on", "new"}).exit_code, 1);
  EXPECT_THAT(warpcheck({"regressions"}).output, HasSubstr("the cause was mismatch"));
  EXPECT_EQ(run({"--failed", "latest", "--fail-on", "new"}).exit_code, 1);
}

TEST_F(Green, RerunningFailuresHidesNeitherAnErrorNorASkip) {
  add_copy_case("a", "flaky");
  add_actor("b", "args: [signal, 9]");
  expect_exit(3);
  EXPECT_THAT(expect_exit(3, {"--failed", "latest"}).errors, HasSubstr("--resume"));
  add_copy_case("a", "wrong");

  add_copy_case("b", "wrong");
  expect_exit(1);
  add_copy_case("a");
  add_copy_case("b", "wrong", "requires: {device: '*Voodoo*'}");
  EXPECT_THAT(expect_exit(3, {"--failed", "latest"}).errors, HasSubstr("got only a skip"));
}

TEST_F(Green, ARecordOrAnExportThatLacksResultsIsIncompleteUntilTheyCome) {
  add_copy_case("bad", "wrong");
  add_copy_case("ok");
  expect_exit(1, {"--record", "whole.jsonl"});
  execute({"sh", "-c", "grep -v '\"bad\"' whole.jsonl > short.jsonl"});
  warpcheck({"export", "ok", "-o", "excerpt.jsonl"});
  for (const std::string name : {"short", "excerpt"}) {
    warpcheck({"import", name + ".jsonl", "--db", name});
    EXPECT_THAT(warpcheck({"gate", "--db", name}).output, HasSubstr("lacks 1 result"));
    warpcheck({"import", "whole.jsonl", "--db", name});
    EXPECT_EQ(warpcheck({"gate", "--db", name}).exit_code, 1);
  }
}

TEST_F(Green, TheLatestRunIsTheLastOneMadeAndNoBuildHidesIt) {
  add_copy_case("a");
  expect_exit(0);
  execute({"sqlite3", "warpcheck.db",
           "UPDATE run_rows SET started = '2099-01-01T00:00:00Z', sorted_as = '2099-01-01T00:00:00Z'"});
  add_copy_case("a", "wrong");
  expect_exit(1);
  EXPECT_EQ(warpcheck({"build"}).exit_code, 0);
  EXPECT_EQ(warpcheck({"gate"}).exit_code, 1);
}

TEST_F(Green, NoOutputFlagDestroysWhatIsReadOrKept) {
  add_actor("a", "data: [input.txt]");
  write("cases/input.txt", "precious");
  expect_exit(0);
  fs::create_symlink("warpcheck.db", path() / "link");
  for (const char* flag : {"--record", "--junit", "--markdown"}) {
    for (const char* file :
         {"warpcheck.db", "warpcheck.db-wal", "link", "warpcheck.yaml", "cases/a.yaml", "cases/input.txt", ""})
      expect_exit(2, {flag, file});
  }
  expect_exit(2, {"--record", "same", "--junit", "./same"});
  add_copy_case("b");
  expect_exit(2, {"b", "--junit", "cases/input.txt"});
  EXPECT_EQ(read_file(path() / "cases/input.txt"), "precious");
  EXPECT_EQ(sql("SELECT * FROM results").size(), 1);
}

TEST_F(Green, WhatCanChooseNothingIsAMistake) {
  add_copy_case("a", "copy", "tags: smoke");
  EXPECT_THAT(expect_exit(2, {"--exclude-tag", "smoek"}).errors, HasSubstr("did you mean 'smoke'"));
  expect_exit(2, {"--arch", "compute_81"});
  expect_exit(2, {"a::No.Test"});
  add_tests("suite", "*");
  expect_exit(2, {"suite::No.Test"});
  configure("known: {case: sutie, why: w}");
  EXPECT_THAT(expect_exit(2).errors, HasSubstr("did you mean 'suite'"));
  configure("");
  fs::create_symlink("gone", path() / "cases/more");
  expect_exit(2);
}

TEST_F(Green, ACheckIsOneCondition) {
  for (const char* check : {"got[i] + 100", "got[i] < 0, got[i] > 0", "100 <= abs(got[i]) <= 200"}) {
    add_kit_case("a", fmt::format("buffers: {{out: {{type: int, count: 1}}}}\nlaunch: {{kernel: fill, args: [out, "
                                  "1]}}\nexpect: {{out: {{check: '{}'}}}}",
                                  check));
    EXPECT_THAT(detail(expect_exit(3), "a"), testing::AnyOf(HasSubstr("a check "), HasSubstr("always true")));
  }
}

TEST_F(Green, WhatALinkerOrAReferenceReadsIsAnInput) {
  add_case("p", "source: 'int d(); int main() { return d(); }'\nflags: [-L., '-l:libd.a']\nprogram: {}");
  const std::string fill = "buffers: {out: {type: int, count: 1}}\nlaunch: {kernel: fill, args: [out, 0]}\n";
  add_kit_case("linked", fill + "reference: {source: 'int d();', flags: ['-Wl,-L.', -ld]}\nexpect: {out: {expr: d()}}");
  add_kit_case(
      "read",
      fill +
          fmt::format(
              "reference: '#include <fstream>'\nexpect: {{out: {{code: 'std::ifstream(\"{}/value\") >> self[0];'}}}}",
              path().native()));
  std::set<std::string> hashes;
  for (const int value : {0, 1}) {
    write("value", std::to_string(value));
    write("d.cpp", fmt::format("int d() {{ return {}; }}", value));
    execute({"sh", "-c", "g++ -fPIC -c d.cpp && ar rc cases/libd.a d.o"});
    for (const auto& row : run().rows()) {
      EXPECT_EQ(row["status"], value == 0 ? "pass" : "fail") << row;
      hashes.insert(row["case_hash"]);
    }
  }
  EXPECT_EQ(hashes.size(), 5);
}

TEST_F(Green, OnlyTheListedCudaErrorsAreAllowed) {
  const std::string harmless = logged(201, "INVALID_CONTEXT", "cuCtxGetDevice_v2") + ", " + logged(2, "OUT_OF_MEMORY");
  add_actor("listed", fmt::format("args: [{}], allow_cuda_errors: [cudaErrorMemoryAllocation]", harmless));
  add_actor("other", fmt::format("args: [{}, {}], allow_cuda_errors: CUDA_ERROR_OUT_OF_MEMORY", harmless,
                                 logged(700, "ILLEGAL_ADDRESS")));
  EXPECT_EQ(run().verdicts(), (Verdicts{{"listed", "pass"}, {"other", "fail/cuda_error"}}));
}

TEST_F(Green, TheNextRunRemovesTheFoldersOfAKilledOne) {
  environment["TMPDIR"] = path() / "tmp";
  make_folders(path() / "tmp");
  add_actor("a", "args: [shell, 'kill -9 $(ps -o ppid= -p $PPID)', sleep, 60]");
  ASSERT_EQ(run().exit_code, 128 + SIGKILL);
  ASSERT_TRUE(eventually([&] { return processes().empty(); }));
  EXPECT_FALSE(fs::is_empty(path() / "tmp"));
  add_actor("a", "");
  expect_exit(0);
  EXPECT_TRUE(fs::is_empty(path() / "tmp"));
}

TEST_F(Green, ResumingCannotAskForLessThanTheRunDid) {
  add_tests("suite", "Four.*");
  expect_exit(3, {"--toolkit", toolkit_folder(), "--toolkit", "11.1"});
  expect_exit(2, {"--toolkit", toolkit_folder(), "--resume", "latest"});
  run();
  expect_exit(2, {"suite::*Pass*", "--resume", "latest"});
}

TEST_F(Green, RerunningFailuresNeedsTheirTestsAndTheirGpus) {
  add_tests("suite", "Four.*");
  expect_exit(1, {"--run-id", "tests"});
  add_actor("suite", "args: [exit, 77], skip_exit_code: 77");
  add_copy_case("a", "wrong");
  EXPECT_THAT(expect_exit(3, {"--failed", "tests"}).errors, HasSubstr("or no result; the first is suite::"));

  use_fake_gpus("9.0 9.0");
  expect_exit(1, {"a", "--run-id", "two"});
  add_copy_case("a");
  expect_exit(0, {"--failed", "two", "--device", "0"});
  use_fake_gpus("9.0");
  EXPECT_THAT(expect_exit(3, {"--failed", "two", "--device", "gpu"}).errors, HasSubstr("cannot be rerun here"));
}

TEST_F(Green, AKnownFailureHidesNoWrongAnswer) {
  const std::string excess = "limits: {registers: 1}\nknown: {cause: resources, why: w}";
  add_copy_case("large", "copy", excess);
  add_copy_case("large-and-wrong", "wrong", excess);
  add_kit_case("holed", R"(params: {least: [0, 2]}
buffers: {in: {type: int, values: [1, 2, 3, 4]}, out: {type: int, count: 4}}
launch: {kernel: skip_last, block: 4, args: [out, in]}
expect: {out: {check: 'got[i] >= $least && got[i] < 9'}}
known: {cause: unwritten, why: w})");
  add_kit_case("holed-sum", R"(buffers: {in: {type: int, values: [1, 2, 3, 4]}, out: {type: int, count: 4}}
launch: {kernel: skip_last, block: 4, args: [out, in]}
expect: {out: {fill: 900, nmse: 1e-6}}
known: {cause: unwritten, why: w})");
  EXPECT_EQ(run().verdicts(), (Verdicts{{"large", "xfail/resources"},
                                        {"holed-sum", "fail/mismatch"},
                                        {"large-and-wrong", "fail/mismatch"},
                                        {"holed[least=0]", "xfail/unwritten"},
                                        {"holed[least=2]", "fail/mismatch"}}));
}

TEST_F(Green, OneShardDoesNotReplaceAnothersGap) {
  add_copy_case("a");
  add_copy_case("b");
  run({"a", "--toolkit", toolkit_folder(), "--toolkit", "11.1", "--run-id", "r", "--record", "a.jsonl", "--db",
       "a.db"});
  run({"b", "--run-id", "r", "--record", "b.jsonl", "--db", "b.db"});
  warpcheck({"import", "a.jsonl", "b.jsonl"});
  EXPECT_EQ(warpcheck({"gate"}).exit_code, 3);
}

TEST_F(Green, ABundleThatNoHostOfThePoolRanIsIncomplete) {
  add_copy_case("a");
  configure("pool: {alpha: 1}");
  EXPECT_EQ(warpcheck({"build", "--arch", "sm_90", "--bundle", "b", "--run-id", "r"}).exit_code, 0);
  EXPECT_EQ(warpcheck({"gate", "r"}).exit_code, 3);
}

TEST_F(Green, DataBehindALinkIsAnInput) {
  add_actor("a", "data: [data]");
  make_folders(path() / "cases/data");
  fs::create_directory_symlink("../../elsewhere", path() / "cases/data/link");
  std::set<std::string> hashes;
  for (const char* value : {"1", "2"}) {
    write("elsewhere/value", value);
    hashes.insert(run().result("a")["case_hash"]);
  }
  EXPECT_EQ(hashes.size(), 2);
}

}  // namespace
}  // namespace warpcheck
