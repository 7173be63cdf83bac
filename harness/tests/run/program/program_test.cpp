#include "run/program/stage.hpp"

namespace warpcheck::kit {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST_F(ProgramTest, IsJudgedByItsExitCodeAndOutput) {
  add_actor("plain", "");
  add_actor("code", "args: [exit, 3], exit_code: 3");
  add_actor("wrong-code", "args: [complain, no luck, exit, 3]");
  add_actor("zero-is-wrong", "exit_code: 3");
  add_actor("skips", "args: [say, one GPU only, exit, 77], skip_exit_code: 77, stdout: other");
  add_actor("text", R"(args: [say, a, say, "b  "], stdout: "a\nb")");
  add_actor("wrong-text", R"(args: [say, a, say, c], stdout: "a\nb")");
  add_actor("more-text", "args: [say, a, say, b], stdout: a");
  add_actor("stderr-is-not-stdout", "args: [complain, a], stdout: a");
  add_actor("matches", R"(args: [say, sum=42], stdout_matches: 'sum=\d+$')");
  add_actor("no-match", R"(args: [say, sum=nan], stdout_matches: 'sum=\d+')");
  add_actor("crashes", "args: [signal, 11], exit_code: 139");
  add_actor("killed", "args: [signal, 9]");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"plain", "pass"},
                                          {"code", "pass"},
                                          {"wrong-code", "fail/exit_code"},
                                          {"zero-is-wrong", "fail/exit_code"},
                                          {"skips", "skip/requires"},
                                          {"text", "pass"},
                                          {"wrong-text", "fail/stdout"},
                                          {"more-text", "fail/stdout"},
                                          {"stderr-is-not-stdout", "fail/stdout"},
                                          {"matches", "pass"},
                                          {"no-match", "fail/stdout"},
                                          {"crashes", "fail/crash"},
                                          {"killed", "error/host"}}))
      << outcome;
  EXPECT_THAT(detail(outcome, "wrong-code"), AllOf(HasSubstr("exited with 3, not 0"), HasSubstr("no luck")));
  EXPECT_THAT(detail(outcome, "wrong-text"), HasSubstr(R"(line 2 of the output: expected "b", got "c")"));
  EXPECT_THAT(detail(outcome, "skips"), HasSubstr("one GPU only"));
  EXPECT_EQ(outcome.result("wrong-code").at("attempts"), 2);
}

TEST_F(ProgramTest, AFailedCallIsAFailureThoughNobodyChecks) {
  const std::string refused = logged(701, "LAUNCH_OUT_OF_RESOURCES");
  add_actor("silent", fmt::format("args: [log, '[CUDA][E] Too many threads', {}], stdout: done", refused));
  add_actor("allowed", fmt::format("args: [{}], allow_cuda_errors: true", refused));
  add_actor("crowded", fmt::format("args: [{}]", logged(2, "OUT_OF_MEMORY", "cuMemAlloc_v2")));
  add_actor("unnamed", fmt::format("args: [{}]", logged(998, "OF_NEXT_YEAR")));
  add_actor("harmless",
            fmt::format("args: [{}, {}, {}]", logged(600, "NOT_READY"), logged(500, "NOT_FOUND", "cuGetProcAddress_v2"),
                        logged(709, "CONTEXT_IS_DESTROYED", "cuCtxSynchronize")));
  add_actor("expected", fmt::format("args: [{}]", refused), "expect_error: cudaErrorLaunchOutOfResources");
  add_actor("another", fmt::format("args: [{}]", refused), "expect_error: cudaErrorAssert");
  add_actor("also-another", fmt::format("args: [{}, {}]", logged(710, "ASSERT"), refused),
            "expect_error: cudaErrorAssert");
  add_actor("none", "", "expect_error: cudaErrorAssert");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"silent", "fail/cuda_error"},
                                          {"allowed", "pass"},
                                          {"crowded", "error/host"},
                                          {"unnamed", "fail/cuda_error"},
                                          {"harmless", "pass"},
                                          {"expected", "pass"},
                                          {"another", "fail/cuda_error"},
                                          {"also-another", "fail/cuda_error"},
                                          {"none", "fail/no_error"}}))
      << outcome;
  EXPECT_THAT(detail(outcome, "silent"), AllOf(HasSubstr("CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES: the block has too many"),
                                               HasSubstr("cuLaunchKernel: Too many threads"),
                                               HasSubstr("line 1 of the output"), HasSubstr("exited with 0")));
  EXPECT_THAT(detail(outcome, "unnamed"), HasSubstr("CUDA_ERROR_OF_NEXT_YEAR"));
}

TEST_F(ProgramTest, AnOldDriverGivesNoSilentPass) {
  add_actor("plain", "", "incompatible: fail");
  use_fake_gpus("9.0", "470.42.01");
  const Outcome outcome = run();
  EXPECT_EQ(verdict_of(outcome.result("plain")), "fail/cuda_error") << outcome;

  add_actor("plain", "allow_cuda_errors: true", "expect_error: cudaErrorAssert");
  EXPECT_EQ(verdict_of(run().result("plain")), "skip/driver_too_old");
}

TEST_F(ProgramTest, SeesOneGpuAndAFreshFolder) {
  use_fake_gpus("9.0 9.0");
  environment["CUDA_FORCE_PTX_JIT"] = "1";
  write("cases/in/a.txt", "A");
  write("outside/b.txt", "B");
  add_actor("gpu", "args: [getenv, CUDA_VISIBLE_DEVICES], stdout: " + fake_uuid(1));
  add_actor("env", R"(args: [getenv, X, getenv, CUDA_FORCE_PTX_JIT], env: {X: "a b;$c"}, stdout: "a b;$c\nunset")");
  add_actor("data", "args: [read, in/a.txt, read, b.txt, touch, in/a.txt], data: [in/, ../outside/b.txt], stdout: AB",
            "repeat: 2");
  const Outcome outcome = run();
  Verdicts expected;
  for (const char* name : {"gpu", "env", "data"}) {
    for (const int gpu : {0, 1}) expected[fmt::format("{} {}", name, fake_uuid(gpu))] = "pass";
  }
  expected["gpu " + fake_uuid(0)] = "fail/stdout";
  EXPECT_EQ(outcome.verdicts({"case_name", "device"}), expected) << outcome;
  EXPECT_EQ(read_file(path() / "cases/in/a.txt"), "A");
}

TEST_F(ProgramTest, HasItsGpuToItself) {
  add_copy_case("kernel");
  const std::string count_workers =
      "for p in /proc/[0-9]*; do grep -qsaF \"FAKE_STATE=$FAKE_STATE\" $p/environ && tr \"\\0\" \" \" <$p/cmdline; "
      "echo; done | grep -c \" [w]orker gpu\"";
  add_actor("program", fmt::format("args: [shell, '{}'], stdout: '0'", count_workers));
  const Outcome outcome = run();
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
}

TEST_F(ProgramTest, ATimeoutEndsTheWholeGroupAndOutputIsCapped) {
  add_actor("hangs", "args: [shell, 'sleep 600 &', say, started, sleep, 600]", "timeout: 0.5");
  add_actor("floods", "args: [flood, 300000, exit, 1]");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"hangs", "fail/timeout"}, {"floods", "fail/exit_code"}})) << outcome;
  EXPECT_LT(detail(outcome, "floods").size(), 4000U);
  EXPECT_TRUE(eventually([&] { return processes().empty(); }));
}

TEST_F(ProgramTest, AFailureIsConfirmedAndRepeatsAllCount) {
  const std::string mark = path() / "mark";
  add_actor("once", fmt::format("args: [fail-unless, {}1]", mark));
  add_actor("second-time", fmt::format("args: [fail-if, {0}2, touch, {0}2]", mark), "repeat: 2");
  EXPECT_EQ(run().verdicts(), (Verdicts{{"once", "flaky/exit_code"}, {"second-time", "fail/exit_code"}}));
}

TEST_F(ProgramTest, IsNotBlamedForASickGpu) {
  use_fake_gpus("9.0:sick");
  add_actor("fails", "args: [exit, 1]");
  EXPECT_EQ(run().verdicts(), (Verdicts{{"fails", "error/device_lost"}}));
}

TEST_F(ProgramTest, LimitsHoldForItsKernelsWithoutAGpu) {
  add_actor("roomy", "", "limits: {registers: 64, spill_bytes: 0}");
  add_actor("tight", "", "limits: {registers: 1}");
  const Outcome outcome = warpcheck({"build", "--json", "--arch", "sm_90"});
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"roomy", "built"}, {"tight", "fail/resources"}})) << outcome;
  EXPECT_THAT(detail(outcome, "tight"), HasSubstr("fill"));
  EXPECT_FALSE(outcome.result("roomy").at("code_hash").is_null());
  EXPECT_EQ(run().verdicts(), (Verdicts{{"roomy", "pass"}, {"tight", "fail/resources"}}));
}

TEST_F(ProgramTest, KeysThatWouldDoNothingAreRefused) {
  for (const auto& [program, yaml, words] :
       {std::tuple("env: {CUDA_VISIBLE_DEVICES: '0'}", "", "sets CUDA_VISIBLE_DEVICES itself"),
        std::tuple("", "timed: true", "reports: benchmark"),
        std::tuple("reports: gtest", "expect_error: cudaErrorAssert", "which test")}) {
    add_actor("bad", program, yaml);
    const Outcome outcome = run();
    EXPECT_EQ(outcome.exit_code, 2);
    EXPECT_THAT(outcome.errors, HasSubstr(words));
  }
}

TEST_F(ProgramTest, FilesAndLibrariesAreLinkedCachedAndBundled) {
  const auto make_library = [&](const Words& flags, const std::string& function, int value) {
    write("library.c", fmt::format("int {}(void) {{ return {}; }}\n", function, value));
    Words words{"gcc", "-fPIC", "library.c"};
    words.insert(words.end(), flags.begin(), flags.end());
    ASSERT_EQ(execute(words).exit_code, 0);
  };
  write("cases/part.cpp", "int part() { return 1; }\n");
  write("cases/main.cpp", R"(#include <cstdio>
    extern "C" int shared(), object();
    int part();
    int main() { std::printf("%d%d%d", part(), shared(), object()); })");
  make_library({"-shared", "-o", "cases/libown.so"}, "shared", 2);
  make_library({"-c", "-o", "cases/own.o"}, "object", 3);
  const auto expect = [&](const char* text) {
    add_case("linked",
             fmt::format(
                 "files: [main.cpp, part.cpp]\nflags: [own.o, -L., -lown, -cudart=shared]\nprogram: {{stdout: '{}'}}",
                 text));
  };
  expect("123");
  const Outcome first = run();
  EXPECT_EQ(first.exit_code, 0) << first;

  write("cases/part.cpp", "int part() { return 4; }\n");
  make_library({"-shared", "-o", "cases/libown.so"}, "shared", 5);
  make_library({"-c", "-o", "cases/own.o"}, "object", 6);
  expect("456");
  ASSERT_EQ(warpcheck({"build", "--arch", "sm_90", "--bundle", "bundle"}).exit_code, 0);
  fs::remove_all(path() / "cases");
  use_empty_cache();
  const Outcome bundled = run({"--bundle", "bundle"});
  EXPECT_EQ(bundled.verdicts(), (Verdicts{{"linked", "pass"}})) << bundled;
}

TEST_F(ProgramTest, ABuildFailureNamesItsPlace) {
  add_case("syntax", "program: {}\nsource: |\n  int main() {\n    return missing;\n  }\n");
  write("cases/part.c", "int part;\n");
  add_case("no-main", "program: {}\nfiles: [part.c]\n");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"syntax", "fail/build"}, {"no-main", "fail/build"}})) << outcome;
  EXPECT_THAT(detail(outcome, "syntax"), AllOf(HasSubstr("syntax.yaml:4"), Not(HasSubstr("inline.cu"))));
  EXPECT_THAT(detail(outcome, "no-main"), HasSubstr("main"));
}

}  // namespace
TEST_F(ProgramTest, APatternThatMustNotAppearFailsInEitherStream) {
  add_actor("clean", "args: [say, sum=1], never_prints: [nan, '^WARN']");
  add_actor("output", "args: [say, sum=nan], never_prints: [nan, '^WARN']");
  add_actor("errors", "args: [complain, first, complain, WARNING], never_prints: [nan, '^WARN']");
  EXPECT_EQ(run().verdicts(), (Verdicts{{"clean", "pass"}, {"output", "fail/stdout"}, {"errors", "fail/stdout"}}));
}

TEST_F(ProgramTest, ACaseMayHaveToFailToCompileWithAMessage) {
  const auto add = [&](const std::string& name, const char* source) {
    add_case(name, fmt::format("source: '{}'\nexpect_build_error: too narrow", source));
  };
  add("refused", R"(static_assert(sizeof(int) > 4, "too narrow");)");
  add("compiles", R"(static_assert(sizeof(int) > 1, "too narrow");)");
  add("other-error", R"(static_assert(sizeof(innt) > 1, "too narrow");)");
  EXPECT_EQ(run().verdicts(),
            (Verdicts{{"refused", "pass"}, {"compiles", "fail/no_error"}, {"other-error", "fail/build"}}));
}

TEST_F(ProgramTest, ARefusedContextIsWaitedOutAndIsNeverAVerdict) {
  const std::string refusal = "echo 'Returning 46 (CUDA_ERROR_DEVICE_UNAVAILABLE) from cuCtxCreate' >$CUDA_LOG_FILE";
  add_case("briefly", fmt::format("program:\n  command: test -e seen || {{ touch seen; {}; exit 1; }}", refusal));
  add_case("for-good", fmt::format("timeout: 1\nprogram:\n  command: {}", refusal));
  add_case("allowed", fmt::format("program:\n  command: {}\n  allow_cuda_errors: true", refusal));
  add_case(
      "faults",
      fmt::format("program:\n  command: test -e met || {{ touch met; {}; echo 'Returning 700 (X)' >>$CUDA_LOG_FILE; }}",
                  refusal));
  EXPECT_EQ(run({"allowed", "faults"}).verdicts(), (Verdicts{{"allowed", "pass"}, {"faults", "flaky/cuda_error"}}));
  EXPECT_EQ(run({"briefly"}).verdicts(), (Verdicts{{"briefly", "pass"}}));
  EXPECT_EQ(run({"for-good"}).verdicts(), (Verdicts{{"for-good", "error/host"}}));
}

}  // namespace warpcheck::kit
