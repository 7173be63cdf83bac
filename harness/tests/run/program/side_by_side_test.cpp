// Tests that share a GPU, and GPUs that work at the same time.
#include "run/program/crowds.hpp"
#include "suites/ctest_launcher.hpp"
#include "suites/ctest_resources.hpp"

namespace warpcheck::kit {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;
using testing::UnorderedElementsAre;

using SideBySide = CrowdTest;

TEST_F(SideBySide, TestsShareTheGpuAsFarAsTheProjectAllows) {
  write_tests(R"cmake(t(a "meet all 3")
t(b "meet all 3")
t(c "meet all 3")
foreach(n 1 2)
  t(locks${n} "hold lock" RESOURCE_LOCK it)
  t(large${n} "hold gpu" RESOURCE_GROUPS "1,gpus:60")
  t(wide${n} "hold cores" PROCESSORS 5)
endforeach()
t(two-gpus true RESOURCE_GROUPS "2,gpus:100")
file(WRITE ${CMAKE_BINARY_DIR}/run_gpu_test.cmake "message(FATAL_ERROR \$ENV{CTEST_RESOURCE_GROUP_0_GPUS})")
add_test(NAME rapids COMMAND ${CMAKE_COMMAND} -P ${CMAKE_BINARY_DIR}/run_gpu_test.cmake)
set_tests_properties(rapids PROPERTIES RESOURCE_GROUPS "1,gpus:5"))cmake",
              "parallel: 1");
  const Outcome outcome = run({"--parallel", "8"});
  EXPECT_EQ(count_of_verdict(outcome, "pass"), 9U) << outcome;
  EXPECT_EQ(starts().size(), 9U);
  EXPECT_EQ(verdict_of(outcome.result("ctest::two-gpus")), "error/host");
  EXPECT_THAT(detail(outcome, "ctest::rapids"), HasSubstr("id:" + fake_uuid(0) + ",slots:5"));
}

TEST_F(SideBySide, ACaseThatSaysNothingIsSerialAndTheLongestStartFirstOtherwise) {
  write_tests("t(a \"hold it\")\nt(b \"hold it\")\nt(z \"hold it && sleep 0.6\")");
  EXPECT_EQ(count_of_verdict(run(), "pass"), 3U);
  EXPECT_THAT(starts(), ElementsAre(StartsWith("a"), StartsWith("b"), StartsWith("z")));
  write_tests("t(a true PROCESSORS 2)\nt(b true PROCESSORS 2)\nt(z true PROCESSORS 2)");
  run({"--parallel", "2"});
  EXPECT_THAT(starts().at(0), StartsWith("z"));
}

TEST_F(SideBySide, StaggeredTestsStartNoSoonerThanTheirTurns) {
  const fs::path orders = LaunchOrders{.folder = elsewhere_.path(), .search_path = "/bin", .staggered = 4}.write();
  const Clock::time_point began = Clock::now();
  for (int turn = 0; turn < 4; ++turn) {
    EXPECT_EQ(warpcheck({"launch", orders, "a", "true"}).exit_code, 0);
    EXPECT_GE(Seconds(Clock::now() - began).count(), turn * seconds_a_context);
  }
}

TEST_F(SideBySide, WhatRunsShortRunsAgainAloneAndGetsMoreRoomNextTime) {
  write("hog.sh", R"(truncate -s 40 $NOTES/memory/$name
meet taken 5
used=$(cat $NOTES/memory/* | wc -c)
meet counted 5
rm $NOTES/memory/$name
[ $used -le 100 ] || { echo "$1"; exit $2; }
)");
  write_tests(R"(set(hog "hog() { . ${CMAKE_SOURCE_DIR}/hog.sh\n}\nhog")
t(sound "${hog} 'CUDA error: out of memory' 1")
t(broken "${hog} 'CUDA error: out of memory' 1\nexit 1")
t(skips "${hog} 'too little memory is free' 77\nexit 1" SKIP_RETURN_CODE 77)
t(sets-up "${hog} cudaErrorMemoryAllocation 1" FIXTURES_SETUP it)
t(needs-it false FIXTURES_REQUIRED it)
t(writes "${hog} 'out of memory' 1\ntouch file")
t(reads "test -e file" DEPENDS writes))",
              "parallel: 8");
  const Verdicts expected{
      {"ctest::sound", "pass"},   {"ctest::broken", "fail/mismatch"},   {"ctest::skips", "fail/mismatch"},
      {"ctest::sets-up", "pass"}, {"ctest::needs-it", "fail/mismatch"}, {"ctest::writes", "pass"},
      {"ctest::reads", "pass"}};
  const Outcome first = run();
  EXPECT_EQ(first.verdicts(), expected);
  EXPECT_EQ(first.result("ctest::sound").at("attempts"), 1);
  EXPECT_GE(first.result("ctest::sound").at("gpu_share"), 0.25);
  EXPECT_EQ(run().verdicts(), expected);
}

TEST_F(SideBySide, ATestThatRanOutOfTimeHasTheGpuToItselfNextTime) {
  write_tests(R"(t(slow "meet both 2\nwhile [ -e $NOTES/busy ]\ndo sleep 0.05\ndone" TIMEOUT 2)
t(busy "touch $NOTES/busy\nmeet both 2\ntest -e $NOTES/quick || sleep 2.5\nrm $NOTES/busy"))",
              "parallel: 2");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
  EXPECT_EQ(starts().size(), 3U);
  EXPECT_EQ(outcome.result("ctest::slow").at("gpu_share"), 1);
  write_tests("t(slow \"hold it\")\nt(busy \"hold it\")", "parallel: 2");
  EXPECT_EQ(run().exit_code, 0);
}

TEST_F(SideBySide, TheMemoryThatATestTakesIsMeasured) {
  environment["TMPDIR"] = elsewhere_.path();
  write_tests(R"(t(takes "until test -s $NOTES/*/reading\ndo sleep 0.05\ndone
truncate -s 60 $NOTES/memory/it
while cmp -s -n 8 $NOTES/*/reading /dev/zero\ndo sleep 0.05\ndone\nsleep 0.5"))",
              "parallel: 4");
  EXPECT_EQ(run().result("ctest::takes").at("gpu_share"), 0.66);
}

TEST_F(SideBySide, AnyOtherFailureThatPassesAloneIsFlakyAndNamesItsNeighbours) {
  write_tests(R"(t(rude "touch litter\nmeet begun 2\nmeet looked 2\nrm litter")
t(victim "meet begun 2\ntest -e litter\nfound=$?\nmeet looked 2\ntest $found = 1"))",
              "parallel: 2");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"ctest::rude", "pass"}, {"ctest::victim", "flaky/mismatch"}}));
  EXPECT_THAT(detail(outcome, "ctest::victim"), HasSubstr("failed beside rude"));
}

TEST_F(SideBySide, PytestGetsWorkersAndATestThatRanShortGetsFewer) {
  write_pytest(R"(def test_a(): pass
def test_b(): pass
def test_hog():
    if "PYTEST_XDIST_WORKER" in os.environ: raise RuntimeError("CUDA out of memory")
)",
               "parallel: 2");
  for (const Words& expected :
       {Words{"test_a 2", "test_b 2", "test_hog 2", "test_hog 0"}, Words{"test_a 2", "test_b 2", "test_hog 0"}}) {
    const Outcome outcome = run();
    EXPECT_EQ(count_of_verdict(outcome, "pass"), 3U) << outcome;
    EXPECT_THAT(starts(), testing::UnorderedElementsAreArray(expected));
  }
  // Workers would take longer to start than these tests take.
  run({"--parallel", "auto"});
  EXPECT_THAT(starts(), UnorderedElementsAre("test_a 0", "test_b 0", "test_hog 0"));
}

TEST_F(SideBySide, ATestThatPassesAfterARefusalRunsAgainUnlessItHasTheSameRefusalsAlone) {
  write_pytest(R"(def refuse(times):
    with open(os.environ["CUDA_LOG_FILE"], "a") as log:
        log.write(times * "[12:00:00.000][1][CUDA][E] Returning 2 (CUDA_ERROR_OUT_OF_MEMORY) from cuMemAlloc_v2\n")
is_crowded = "PYTEST_XDIST_WORKER" in os.environ
def test_provokes(): refuse(1)
def test_falls_back(): refuse(is_crowded)
def test_falls_back_further(): refuse(1 + is_crowded)
)",
               "parallel: 4");
  EXPECT_EQ(run().exit_code, 0);
  EXPECT_EQ(starts().size(), 6U);
  EXPECT_EQ(run().exit_code, 0);
  EXPECT_THAT(starts(), UnorderedElementsAre("test_provokes 2", "test_falls_back 2", "test_falls_back 0",
                                             "test_falls_back_further 2", "test_falls_back_further 0"));
}

TEST_F(SideBySide, PytestStartsItsLongTestsFirstAndKeepsAClassTogether) {
  write_pytest(R"(@pytest.mark.parametrize('n', range(22))
def test_short(n): pass
class TestLong:
    def test_a(self): time.sleep(0.3)
    def test_b(self): time.sleep(0.3)
def test_last(): time.sleep(0.5)
@pytest.fixture(autouse=True)
def note_worker(request):
    with open(NOTES / os.environ.get("PYTEST_XDIST_WORKER", "serial"), "a") as own: own.write(request.node.name + " ")
)");
  ASSERT_EQ(run().exit_code, 0);
  EXPECT_EQ(count_of_verdict(run({"--parallel", "2"}), "pass"), 25U);
  EXPECT_THAT((Words{read_file(elsewhere_ / "gw0"), read_file(elsewhere_ / "gw1")}),
              UnorderedElementsAre(StartsWith("test_a test_b "), StartsWith("test_last ")));
}

TEST_F(SideBySide, ASourceLineThatSpeaksOfMemoryExcusesNothing) {
  write_pytest(R"(def test_out_of_memory():
    assert "PYTEST_XDIST_WORKER" not in os.environ  # out of memory
)",
               "parallel: 2");
  EXPECT_EQ(run().verdicts({"test"}), (Verdicts{{"tests.test_m.test_out_of_memory", "flaky/mismatch"}}));
}

TEST_F(SideBySide, GpusWorkAtOnceInFoldersOfTheirOwnAndTakeTurnsOnlyAtLocks) {
  use_fake_gpus("9.0 9.0 9.0");
  write_tests(R"(t(writes "test ! -e a -a ! -e ${CMAKE_BINARY_DIR}/b || exit
echo $$ | tee a > ${CMAKE_BINARY_DIR}/b
meet all 3
cat a ${CMAKE_BINARY_DIR}/b | grep -cx $$ | grep 2" WORKING_DIRECTORY ${CMAKE_SOURCE_DIR} RESOURCE_LOCK gpu)
t(serial "hold port" RUN_SERIAL ON)
t(serves "hold port" RESOURCE_LOCK port))");
  for (int night = 0; night < 2; ++night) {
    const Outcome outcome = run();
    EXPECT_EQ(count_of_verdict(outcome, "pass"), 9U) << outcome;
    EXPECT_THAT(outcome.errors, HasSubstr("take turns at the tests of ctest that have the RESOURCE_LOCK port"));
  }
  EXPECT_FALSE(fs::exists(path() / "a"));
}

TEST_F(SideBySide, GpusTakeTurnsAtAProgramThatKnowsItsFolderAndSayWhy) {
  use_fake_gpus("9.0 9.0");
  make_folders(path() / "llama.cpp");
  write("writer.c", "#include <stdio.h>\n#include <unistd.h>\nint main() { sleep(1); return !fopen(OUT, \"wx\"); }");
  write_project(R"(enable_language(C)
add_executable(writer writer.c)
target_compile_definitions(writer PRIVATE OUT="${CMAKE_SOURCE_DIR}/llama.cpp/out")
add_test(NAME writes COMMAND writer))");
  const Outcome outcome = run();
  EXPECT_EQ(count_of_verdict(outcome, "pass"), 2U) << outcome;
  EXPECT_THAT(outcome.errors,
              HasSubstr(fmt::format("writer has the path {}/llama.cpp/out compiled in", path().native())));
}

TEST_F(SideBySide, AProgramGetsAsManyGpusAsItAsksFor) {
  use_fake_gpus("9.0 9.0 9.0");
  const auto gpus = [](std::initializer_list<int> indices) {
    Words ids;
    for (const int index : indices) ids.push_back(fake_uuid(index));
    return join(ids, ",");
  };
  write_tests("t(peers true)", "gpus: 2");
  const Outcome pairs = run({"--record", elsewhere_ / "record"});
  EXPECT_EQ(pairs.exit_code, 0) << pairs;
  EXPECT_EQ(pairs.verdicts({"gpus"}), (Verdicts{{gpus({0, 1}), "pass"}, {gpus({2, 0}), "pass"}}));
  EXPECT_THAT(starts(), UnorderedElementsAre("peers " + gpus({0, 1}), "peers " + gpus({2, 0})));
  EXPECT_EQ(warpcheck({"import", elsewhere_ / "record", "--db", elsewhere_ / "db"}).exit_code, 0);
  EXPECT_EQ(warpcheck({"gate", "--db", elsewhere_ / "db"}).exit_code, 0);
  EXPECT_THAT(warpcheck({"export", "--db", elsewhere_ / "db"}).output, HasSubstr(gpus({2, 0})));

  write_tests("t(peers true)", "gpus: all");
  EXPECT_EQ(run().verdicts({"gpus"}), (Verdicts{{gpus({0, 1, 2}), "pass"}}));
  write_tests("t(peers true)", "gpus: 4");
  EXPECT_EQ(run().exit_code, 3);
  write_tests("t(peers true)", "gpus: 4", "requires: {gpus: 4}");
  add_case("other", "program: {command: 'true'}");
  const Outcome excused = run();
  EXPECT_EQ(excused.exit_code, 0) << excused;
  EXPECT_EQ(count_of_verdict(excused, "skip/requires"), 3U);
}

}  // namespace
}  // namespace warpcheck::kit
