// Every check must be seen to fail: each test plants a mistake beside a sound twin.
#include <set>

#include "kit/sandbox.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {
namespace {

using testing::HasSubstr;

class Verdict : public testing::Test {
 protected:
  Verdict() { box.use_fake_gpus("9.0"); }

  // `kernel(out, in)` on the ints 1 to 8.
  void add(const std::string& name, const std::string& kernel, const std::string& expect, int threads = 8) {
    box.add_kit_case(name, R"(buffers:
  in: {type: int, values: [1, 2, 3, 4, 5, 6, 7, 8]}
  out: {type: int, count: 8}
launch: {kernel: )" + kernel +
                               ", block: " + std::to_string(threads) + ", args: [out, in]}\nexpect: " + expect);
  }

  Outcome expect_run(int exit_code, const Verdicts& verdicts) {
    Outcome outcome = box.run();
    EXPECT_EQ(outcome.verdicts(), verdicts) << outcome;
    EXPECT_EQ(outcome.exit_code, exit_code) << outcome;
    return outcome;
  }

  Sandbox box;
};

TEST_F(Verdict, APassNamesItsLane) {
  box.use_fake_gpus("9.0", "595.45.04");
  box.environment["WARPCHECK_HOST"] = "alpha";
  box.add_copy_case("good");
  const auto result = expect_run(0, {{"good", "pass"}}).result("good");
  EXPECT_EQ(result["device"], fake_uuid(0));
  EXPECT_EQ(result["device_name"], "Fake GPU 90");
  EXPECT_EQ(result["cc"], "9.0");
  EXPECT_EQ(result["arch"], "sm_90");
  EXPECT_EQ(result["driver"], "595.45.04");
  EXPECT_EQ(result["host"], "alpha");
  EXPECT_EQ(result["attempts"], 1);
  EXPECT_TRUE(result["output_hash"].is_string() && result["code_hash"].is_string());
  EXPECT_EQ(box.sql("select * from results"), Rows{result});
}

TEST_F(Verdict, EachMistakeOfAKernelHasItsCause) {
  for (const char* kernel :
       {"copy", "wrong", "skip_last", "overrun", "underrun", "clobber", "fault", "crash", "refused"}) {
    box.add_copy_case(kernel, kernel);
  }
  box.add_copy_case("hang", "hang", "timeout: 0.3");
  box.add_copy_case("last");
  const auto outcome = expect_run(1, {{"copy", "pass"},
                                      {"wrong", "fail/mismatch"},
                                      {"skip_last", "fail/unwritten"},
                                      {"overrun", "fail/overrun"},
                                      {"underrun", "fail/overrun"},
                                      {"clobber", "fail/mismatch"},
                                      {"fault", "fail/cuda_error"},
                                      {"crash", "fail/crash"},
                                      {"refused", "fail/cuda_error"},
                                      {"hang", "fail/timeout"},
                                      {"last", "pass"}});
  EXPECT_THAT(outcome.result("fault")["detail"], HasSubstr("ILLEGAL_ADDRESS"));
  EXPECT_THAT(outcome.result("crash")["detail"], HasSubstr("SIGSEGV"));
  EXPECT_TRUE(eventually([&] { return box.processes().empty(); }));
}

TEST_F(Verdict, AFailureIsConfirmedInAFreshProcess) {
  box.add_copy_case("wrong", "wrong");
  EXPECT_EQ(expect_run(1, {{"wrong", "fail/mismatch"}}).result("wrong")["attempts"], 2);
  std::set<int> processes;
  for (const auto& launch : box.launches()) {
    if (launch.kernel == "wrong") processes.insert(launch.process);
  }
  EXPECT_EQ(processes.size(), 2U);
}

TEST_F(Verdict, AFailureThatDoesNotRecurIsFlaky) {
  box.add_copy_case("flaky", "flaky");
  expect_run(1, {{"flaky", "flaky/mismatch"}});
  expect_run(0, {{"flaky", "pass"}});
}

TEST_F(Verdict, NoRightAnswerPassesForPoison) {
  box.add_kit_case("unwritten", R"(params: {byte: [0, 90, 165, 171, 205, 255]}
buffers:
  in: {type: uint8_t, count: 32, fill: $byte}
  out: {type: uint8_t, count: 32}
launch: {kernel: nothing, args: [out, in]}
source: "__global__ void nothing(void*, void*) {}"
expect: {out: {fill: $byte}})");
  const auto outcome = box.run();
  EXPECT_THAT(outcome.verdicts(),
              testing::AllOf(testing::SizeIs(6), testing::Each(testing::Pair(testing::_, "fail/unwritten"))))
      << outcome;
}

TEST_F(Verdict, WhereChecksBothSides) {
  add("fits", "copy", R"({out: {expr: "in[i]", where: "i < 4"}})", 4);
  add("writes-more", "copy", R"({out: {expr: "in[i]", where: "i < 4"}})", 5);
  add("writes-less", "copy", R"({out: {expr: "in[i]", where: "i < 4"}})", 3);
  add("wrong-inside", "wrong", R"({out: {expr: "in[i]", where: "i < 4"}})", 4);
  expect_run(1, {{"fits", "pass"},
                 {"writes-more", "fail/mismatch"},
                 {"writes-less", "fail/unwritten"},
                 {"wrong-inside", "fail/mismatch"}});
}

TEST_F(Verdict, ACheckSeesEveryElementAndNeedsThemWritten) {
  add("holds", "copy", R"({out: {check: "got[i] <= 8"}})");
  add("breaks", "wrong", R"({out: {check: "got[i] <= 8"}})");
  add("unwritten", "skip_last", R"({out: {check: "true"}})");
  expect_run(1, {{"holds", "pass"}, {"breaks", "fail/mismatch"}, {"unwritten", "fail/unwritten"}});
}

TEST_F(Verdict, IgnoreExemptsOnlyItsOwnBuffer) {
  add("scratch", "clobber", "{in: {ignore: true}, out: {values: [1, 2, 3, 4, 5, 6, 7, 8]}}");
  add("other", "wrong", "{in: {ignore: true}, out: {values: [1, 2, 3, 4, 5, 6, 7, 8]}}");
  add("guarded", "overrun", "{out: {ignore: true}, in: {values: [1, 2, 3, 4, 5, 6, 7, 8]}}");
  expect_run(1, {{"scratch", "pass"}, {"other", "fail/mismatch"}, {"guarded", "fail/overrun"}});
}

TEST_F(Verdict, AToleranceIsABound) {
  add("within", "wrong", "{out: {values: [1, 2, 3, 4, 5, 6, 7, 8], abs: 1}}");
  add("beyond", "wrong", "{out: {values: [1, 2, 3, 4, 5, 6, 7, 7], abs: 1}}");
  expect_run(1, {{"within", "pass"}, {"beyond", "fail/mismatch"}});
}

TEST_F(Verdict, AnExpectedErrorMustBeThatError) {
  add("occurs", "fault", "{}\nexpect_error: CUDA_ERROR_ILLEGAL_ADDRESS");
  add("another", "fault", "{}\nexpect_error: CUDA_ERROR_MISALIGNED_ADDRESS");
  add("none", "copy", "{}\nexpect_error: CUDA_ERROR_ILLEGAL_ADDRESS");
  box.add_copy_case("sound-after");
  expect_run(1,
             {{"occurs", "pass"}, {"another", "fail/cuda_error"}, {"none", "fail/no_error"}, {"sound-after", "pass"}});
}

TEST_F(Verdict, AKnownFailureExcusesOnlyItsCauseAndCondition) {
  box.add_copy_case("fails", "wrong", "known: [{why: planted}]");
  box.add_copy_case("passes", "copy", "known: [{why: planted}]");
  const auto passes = testing::Pair("passes", testing::StartsWith("xpass"));
  const auto excused = box.run();
  EXPECT_THAT(excused.verdicts(), testing::ElementsAre(testing::Pair("fails", "xfail/mismatch"), passes));
  EXPECT_EQ(excused.exit_code, 0) << excused;

  box.add_copy_case("fails", "fault", "known: [{why: planted}]");
  box.add_copy_case("passes", "wrong", R"(known: [{why: planted, cc: "<9.0"}])");
  expect_run(1, {{"fails", "fail/cuda_error"}, {"passes", "fail/mismatch"}});
}

TEST_F(Verdict, AKnownFailureDoesNotExcuseAnotherBeforeIt) {
  box.add_copy_case("fickle", "fickle", "known: [{why: planted}]");
  expect_run(1, {{"fickle", "fail/cuda_error"}});
}

TEST_F(Verdict, AnExpectedErrorMustOccurInEachRepeat) {
  add("always", "fault", "{}\nexpect_error: CUDA_ERROR_ILLEGAL_ADDRESS\nrepeat: 2");
  add("once", "fickle", "{}\nexpect_error: CUDA_ERROR_ILLEGAL_ADDRESS\nrepeat: 2");
  expect_run(1, {{"always", "pass"}, {"once", "fail/no_error"}});
}

TEST_F(Verdict, SymbolsAreFilledAndStartAfreshForEachExecution) {
  const std::string out = "buffers: {out: {type: int, count: 8}}\n";
  const std::string table =
      "symbols: {table: {type: int, count: 8, fill: 7}}\nlaunch: {kernel: read_table, block: 8, args: [out]}\n";
  box.add_kit_case("table", out + table + "expect: {out: {fill: 7}}");
  box.add_kit_case("other-table", out + table + "expect: {out: {fill: 8}}");
  const std::string visit = "launch: {kernel: visit, block: 8, args: [out]}\nexpect: {out: {fill: 1}}\n";
  box.add_kit_case("visit", out + visit + "repeat: 3");
  box.add_kit_case("changed", out + visit + "symbols: {visits: {type: int, count: 8, fill: 0}}");
  expect_run(1, {{"table", "pass"}, {"other-table", "fail/mismatch"}, {"visit", "pass"}, {"changed", "fail/mismatch"}});
}

TEST_F(Verdict, ALaunchThatCannotFitTheKernelIsNeverTried) {
  const std::string data =
      "buffers: {out: {type: int, count: 8}, real: {type: float, count: 8, fill: 1}}\nexpect: {out: {fill: 5}}\n";
  box.add_kit_case("fits", data + "launch: {kernel: fill, block: 8, args: [out, 5]}");
  box.add_kit_case("too-few", data + "launch: {kernel: copy, block: 8, args: [out]}");
  box.add_kit_case("wrong-type", data + "launch: {kernel: copy, block: 8, args: [out, real]}");
  box.add_kit_case("too-much-shared", data + "launch: {kernel: copy, block: 8, shared: 300000, args: [out, out]}");
  box.add_copy_case("too-many-registers", "copy", "limits: {registers: 1}");
  expect_run(1, {{"fits", "pass"},
                 {"too-few", "fail/arguments"},
                 {"wrong-type", "fail/arguments"},
                 {"too-much-shared", "fail/resources"},
                 {"too-many-registers", "fail/resources"}});
  for (const auto& launch : box.launches()) EXPECT_NE(launch.kernel, "copy");
}

TEST_F(Verdict, ABrokenBuildFailsAndABrokenReferenceIsNoVerdict) {
  box.add_case("build", "source: this is not C++");
  add("reference", "copy", R"yaml({out: {code: "__builtin_trap();"}})yaml");
  box.add_copy_case("good");
  expect_run(3, {{"build", "fail/build"}, {"reference", "error/reference"}, {"good", "pass"}});
}

TEST_F(Verdict, WhatCannotApplyIsSkipped) {
  box.use_fake_gpus("9.0", "525.60.13");
  box.add_copy_case("requires", "wrong", R"(requires: {cc: "<9.0"})");
  box.add_copy_case("unknown-arch", "wrong", "archs: [sm_199]");
  box.add_copy_case("new-ptx", "wrong", "archs: [compute_80]");
  box.add_copy_case("insists", "copy", "archs: [compute_80]\nincompatible: fail");
  if (contains(box.execute({toolkit_folder() / "bin/nvcc", "--version"}).output, "release 12.0")) {
    GTEST_SKIP() << "this toolkit's PTX suits every driver";
  }
  const auto outcome = box.run();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"requires", "skip/requires"},
                                          {"unknown-arch", "skip/unsupported_arch"},
                                          {"new-ptx", "skip/driver_too_old"},
                                          {"insists", "fail/cuda_error"}}))
      << outcome;
  EXPECT_THAT(outcome.result("insists")["detail"], HasSubstr("525.60.13"));
}

TEST_F(Verdict, ARunThatCheckedNothingIsIncomplete) {
  box.add_copy_case("requires", "copy", R"(requires: {cc: "<9.0"})");
  expect_run(3, {{"requires", "skip/requires"}});
}

TEST_F(Verdict, ATimedCaseRecordsItsKernelsTime) {
  box.add_copy_case("timed", "slow", "timed: true");
  box.add_copy_case("untimed", "slow");
  const auto outcome = expect_run(0, {{"timed", "pass"}, {"untimed", "pass"}});
  EXPECT_GE(outcome.result("timed")["time_ms"], 5.0);
  EXPECT_TRUE(outcome.result("untimed")["time_ms"].is_null());
}

}  // namespace
}  // namespace warpcheck::kit
