#include "run/program/projects.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

TEST_F(CmakeProjects, TheDraftGivesEachTestAResultAndABrokenTargetFailsOnlyItsOwn) {
  ASSERT_EQ(warpcheck({"init"}).exit_code, 0);
  const Outcome first = run();
  EXPECT_EQ(first.verdicts(), expected_) << first;
  EXPECT_EQ(first.result("ctest::wrong").at("arch"), "sm_90");
  EXPECT_EQ(run({"ctest::uses-fixture"}).verdicts(),
            (Verdicts{{"ctest::uses-fixture", "pass"}, {"ctest::makes-fixture", "pass"}}));

  edit("CMakeLists.txt", "enable_testing()",
       "enable_testing()\nadd_executable(bad bad.cpp)\nadd_test(NAME bad COMMAND bad)");
  write("bad.cpp", "#error no luck\n");
  const Outcome broken = run();
  expected_.insert({{"ctest", "fail/build"}, {"ctest::bad", "fail/build"}});
  EXPECT_EQ(broken.verdicts(), expected_);
  EXPECT_THAT(detail(broken, "ctest"), HasSubstr("no luck"));
}

TEST_F(CmakeProjects, TheCtestIsThatOfTheCmakeAndASickGpuIsStillNoticed) {
  ASSERT_EQ(warpcheck({"init"}).exit_code, 0);
  write("stray/ctest", "#!/bin/sh\nexit 1\n");
  fs::permissions(path() / "stray/ctest", fs::perms::owner_all);
  environment["PATH"] = (path() / "stray").string() + ":" + environment_variable("PATH").value_or("");
  EXPECT_EQ(run({"ctest::reads-data"}).verdicts(), (Verdicts{{"ctest::reads-data", "pass"}}));

  use_fake_gpus("9.0:sick");
  EXPECT_EQ(run({"ctest::reads-data"}).verdicts(), (Verdicts{{"ctest", "error/device_lost"}}));
}

TEST_F(CmakeProjects, ATestKeepsItsGpuAndItsToolkitWhateverItsProperties) {
  write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
project(modes LANGUAGES CUDA)
include(testing.cmake)
add_library(area STATIC area.cu)
add_test(NAME variables COMMAND sh -c "env | grep -e ^GONE= -e ^CUDA_VISIBLE_DEVICES=GPU; which nvcc")
set_tests_properties(variables PROPERTIES ENVIRONMENT_MODIFICATION "GONE=unset:;CUDA_VISIBLE_DEVICES=unset:"
  ENVIRONMENT PATH=/usr/bin:/bin PASS_REGULAR_EXPRESSION "^CUDA_VISIBLE_DEVICES=GPU[^=]*/nvcc" FAIL_REGULAR_EXPRESSION GONE))");
  write("testing.cmake", "enable_testing()");
  environment["GONE"] = "1";
  add_case("ctest", "program: {cmake: ..}");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"ctest::variables", "pass"}})) << outcome;

  write("testing.cmake", "");
  EXPECT_EQ(run().verdicts(), (Verdicts{{"ctest", "fail/stdout"}}));

  add_case("ctest", "program: {cmake: .., env: {CUDA_HOME: /other}}");
  EXPECT_THAT(run().errors, HasSubstr("warpcheck sets CUDA_HOME itself"));
}

TEST_F(CmakeProjects, OwnArchitecturesAreRecordedUnlessATargetWasNamed) {
  add_case("ctest", "program: {cmake: {source: .., tests: wrong}}");
  edit("CMakeLists.txt", "enable_testing()", "enable_testing()\nset(CMAKE_CUDA_ARCHITECTURES 80)");
  const Outcome named = run({"--arch", "sm_90"});
  EXPECT_EQ(named.verdicts(), (Verdicts{{"ctest", "error/host"}})) << named;
  EXPECT_THAT(detail(named, "ctest"), AllOf(HasSubstr("sm_80"), HasSubstr("not for sm_90")));

  const Outcome free = run({"--verbose"});
  EXPECT_EQ(free.verdicts({"arch"}), (Verdicts{{"compute_80", "fail/mismatch"}})) << free;
  EXPECT_EQ(count_of(free, "project: building"), 0U);
  EXPECT_EQ(run({"--failed", "latest"}).verdicts({"arch"}), (Verdicts{{"compute_80", "fail/mismatch"}}));
}

TEST_F(CmakeProjects, AFailureOfMixedArchitecturesCanBeRerun) {
  write_project(R"(add_custom_target(newer ALL $ENV{CUDACXX} -arch=sm_100 -c ${CMAKE_SOURCE_DIR}/kernel.cu -o newer.o)
add_test(NAME fails COMMAND false))");
  const Verdicts expected{{"sm_100+compute_100+sm_90", "fail/mismatch"}};
  EXPECT_EQ(run().verdicts({"arch"}), expected);
  EXPECT_EQ(run({"--failed", "latest"}).verdicts({"arch"}), expected);
}

TEST_F(CmakeProjects, ACompilersToolsAreFoundBesideIt) {
  make_folders(elsewhere_ / "bin");
  fs::create_symlink(find_program("gcc").value(), elsewhere_ / "bin/acme-gcc");
  fs::create_symlink(find_program("ar").value(), elsewhere_ / "bin/acme-gcc-ar");
  environment["CC"] = elsewhere_ / "bin/acme-gcc";
  write_project("enable_language(C)\nadd_test(NAME found COMMAND test -x ${CMAKE_C_COMPILER_AR})");
  EXPECT_EQ(run().verdicts(), (Verdicts{{"ctest::found", "pass"}}));
}

TEST_F(CmakeProjects, AnOwnCompilerIsRecordedOnceUnlessAToolkitWasNamed) {
  // This object stands for one that another nvcc has made and signed.
  write("other.h", "#ident \"warpcheck-nvcc-12.1.105\"\n");
  add_case("t", R"(program:
  build: NVCC_APPEND_FLAGS= nvcc $CUDAFLAGS -include "$WARPCHECK_CASE_DIR/../other.h" -c "$WARPCHECK_CASE_DIR/../area.cu"
  command: 'false')");
  EXPECT_THAT(detail(run(), "t"), AllOf(HasSubstr("with nvcc 12.1.105"), HasSubstr("name no toolkit")));

  configure("toolkits: auto");
  make_folders(elsewhere_ / "none");
  environment["WARPCHECK_TOOLKITS"] = elsewhere_ / "none";
  environment["CUDA_HOME"] = toolkit_folder();
  // The first of these GPUs gets a lane for each of the two targets.
  use_fake_gpus("8.6 8.0");
  edit("cases/t.yaml", "$CUDAFLAGS", "-gencode=arch=compute_80,code=sm_80");
  const Verdicts expected{{"own-12.1 12.1.105 sm_80 " + fake_uuid(0), "fail/exit_code"},
                          {"own-12.1 12.1.105 sm_80 " + fake_uuid(1), "fail/exit_code"}};
  for (const Words& flags : {Words(), Words{"--failed", "latest"}}) {
    const Outcome outcome = run(flags);
    EXPECT_EQ(outcome.verdicts({"toolkit", "toolkit_version", "arch", "device"}), expected);
    EXPECT_EQ(outcome.exit_code, 1) << outcome;
    EXPECT_THAT(outcome.errors, Not(HasSubstr("incomplete")));
  }

  edit("cases/t.yaml", "NVCC_APPEND_FLAGS= ", "");
  write("other.h", "");
  EXPECT_THAT(detail(run({"--toolkit", "own-12.1", "--arch", "sm_80", "--device", "0"}), "t"),
              HasSubstr("not with own-12.1"));
}

TEST_F(CmakeProjects, SeparateCompilationAndFamilyTargetsAreBuilt) {
  edit("CMakeLists.txt", "add_executable(check",
       "set_target_properties(area PROPERTIES CUDA_SEPARABLE_COMPILATION ON)\nadd_executable(check");
  add_case("ctest", "program: {cmake: {source: .., tests: square}}");
  use_fake_gpus("10.0");
  const Outcome outcome = run({"--arch", "sm_100f"});
  EXPECT_EQ(outcome.verdicts({"arch"}), (Verdicts{{"sm_100f", "pass"}})) << outcome;

  add_case("ctest", "program: {cmake: {source: .., tests: nothing}}");
  EXPECT_EQ(run({"--arch", "sm_100f"}).verdicts(), (Verdicts{{"ctest", "fail/stdout"}}));
}

TEST_F(CmakeProjects, APresetConfiguresBuildsAndTests) {
  write_project(R"(add_custom_target(extra COMMAND sh ${CMAKE_SOURCE_DIR}/extra.sh $<CONFIG>)
add_test(NAME gpu-${WORD} COMMAND sh -c "grep 'tool Release' extra.txt && test $TESTED_WITH = runner")
add_test(NAME gpu-fails COMMAND false)
add_test(NAME gpu-later COMMAND true)
add_test(NAME host COMMAND false))",
                "preset: gpu");
  write("extra.sh", "echo $BUILT_WITH $1 > extra.txt");
  write("presets/base.json",
        R"({"version": 4, "configurePresets": [{"name": "base", "hidden": true, "generator": "Ninja Multi-Config",
    "binaryDir": "${sourceDir}/out", "cacheVariables": {"WORD": "${presetName}"}}]})");
  write("CMakePresets.json",
        R"({"version": 4, "include": ["presets/base.json"], "configurePresets": [{"name": "ci", "inherits": "base"}],
    "buildPresets": [{"name": "ci", "configurePreset": "ci", "configuration": "Release", "targets": ["all", "extra"], "environment": {"BUILT_WITH": "tool"}}],
    "testPresets": [{"name": "gpu", "configurePreset": "ci", "configuration": "Release", "filter": {"include": {"name": "gpu"}},
      "environment": {"TESTED_WITH": "runner"}, "execution": {"stopOnFailure": true, "noTestsAction": "error"}, "output": {"quiet": true, "outputOnFailure": true}}]})");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.verdicts(),
            (Verdicts{{"ctest::gpu-ci", "pass"}, {"ctest::gpu-fails", "fail/mismatch"}, {"ctest::gpu-later", "pass"}}))
      << outcome;
  EXPECT_FALSE(fs::exists(path() / "out"));

  edit("cases/ctest.yaml", "gpu", "gpus");
  EXPECT_THAT(run().errors, HasSubstr("has no preset 'gpus'; did you mean 'gpu'?"));
}

TEST_F(CmakeProjects, ABuildAndItsDiscoverySeeTheLanesGpu) {
  write_project(R"(add_test(NAME built-$ENV{CUDA_VISIBLE_DEVICES} COMMAND true)
file(WRITE ${CMAKE_BINARY_DIR}/late.cmake [[add_test(found-$ENV{CUDA_VISIBLE_DEVICES} true)]])
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_BINARY_DIR}/late.cmake))",
                "options: [-G, Ninja Multi-Config]");
  edit("CMakeLists.txt", "-arch=sm_90", "-arch=sm_80");
  use_fake_gpus("8.0 8.0 8.6");
  Verdicts expected;
  for (const int gpu : {0, 1, 2}) {
    expected[fmt::format("ctest::built-{} {}", fake_uuid(gpu == 2 ? 2 : 0), fake_uuid(gpu))] = "pass";
    expected[fmt::format("ctest::found-{0} {0}", fake_uuid(gpu))] = "pass";
  }
  EXPECT_EQ(run({"--arch", "sm_80"}).verdicts({"case_name", "device"}), expected);
}

TEST_F(CmakeProjects, TheDraftForAFolderOfSamplesRunsEachProgram) {
  write("CMakeLists.txt",
        "cmake_minimum_required(VERSION 3.20)\nproject(samples C)\nadd_subdirectory(intro)\nadd_executable(other "
        "absent.c)");
  write("absent.c", "#error");
  write("intro/CMakeLists.txt",
        R"(add_custom_target(kernel ALL $ENV{CUDACXX} -arch=sm_90 -c ${CMAKE_SOURCE_DIR}/area.cu)
foreach(code 0 1 2)
  add_executable(exits-${code} exits.c)
  target_compile_definitions(exits-${code} PRIVATE CODE=${code})
endforeach())");
  write("Common/helper_string.h", "#define EXIT_WAIVED 2");
  write("intro/asserts/main.cu", "bool is_right = error == cudaErrorAssert;");
  write("intro/exits.c", "int main() { return CODE; }");
  ASSERT_EQ(warpcheck({"init", "--config", "intro/warpcheck.yaml"}).exit_code, 0);
  EXPECT_THAT(read_file(path() / "intro/cases/ctest.yaml"), HasSubstr("{test: [asserts], errors: [cudaErrorAssert]}"));
  for (const char* generator : {"Unix Makefiles", "Ninja"}) {
    environment["CMAKE_GENERATOR"] = generator;
    const Outcome outcome = run({"--config", "intro/warpcheck.yaml", "--toolkit", toolkit_folder()});
    EXPECT_EQ(outcome.verdicts(), (Verdicts{{"ctest::exits-0", "pass"},
                                            {"ctest::exits-1", "fail/mismatch"},
                                            {"ctest::exits-2", "skip/requires"}}))
        << outcome;
  }
}

TEST_F(CmakeProjects, ABuildMayTakeLongButNotBeSilentForLong) {
  write_project("add_custom_target(slow ALL sh ${CMAKE_SOURCE_DIR}/slow.sh)\nadd_test(NAME t COMMAND true)");
  write("slow.sh", "echo started; sleep 600");
  configure("build_timeout: 5");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"ctest", "fail/build"}}));
  EXPECT_THAT(detail(outcome, "ctest"), HasSubstr("showed no progress for 5 s"));
  write("slow.sh", "for n in 1 2 3 4 5 6; do echo $n; sleep 1; done");
  EXPECT_EQ(run().verdicts(), (Verdicts{{"ctest::t", "pass"}}));
}

TEST_F(CmakeProjects, CustomCommandsRunInTheBuildFolderAroundTheTests) {
  edit("CMakeLists.txt", "enable_testing()", R"(enable_testing()
add_test(NAME custom COMMAND mv before during)
file(WRITE ${CMAKE_BINARY_DIR}/CTestCustom.cmake [[
set(CTEST_CUSTOM_PRE_TEST "touch before")
set(CTEST_CUSTOM_POST_TEST "echo checking" "test ! -e during")
set(CTEST_CUSTOM_TESTS_IGNORE wrong)]]))");
  add_case("ctest", "program: {cmake: {source: .., tests: [custom, wrong]}}");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"ctest::custom", "pass"}, {"ctest", "fail/exit_code"}})) << outcome;
  EXPECT_THAT(detail(outcome, "ctest"), HasSubstr("post-test"));
}

TEST_F(CmakeProjects, ABuildCommandMustUseTheLanesToolkitAndTarget) {
  const auto add_build = [&](const std::string& name, std::string_view build) {
    add_case(name, fmt::format("program:\n  build: '{}'\n  command: test -f \"$WARPCHECK_BUILD_DIR/area.o\"\n", build));
  };
  write("Makefile", "$(OUT)/area.o: area.cu\n\t$(CUDACXX) $(CUDAFLAGS) -c area.cu -o $@\n");
  const std::string source = R"( -c "$WARPCHECK_CASE_DIR/../area.cu")";
  add_build("make", R"(make -C "$WARPCHECK_CASE_DIR/.." OUT="$PWD")");
  add_build("other-target", "nvcc -arch=sm_80" + source);
  add_build("other-compiler", "env -u NVCC_APPEND_FLAGS nvcc $CUDAFLAGS" + source);
  add_build("no-compiler", "touch area.o");
  add_build("fails", "exit 4");
  const Outcome outcome = run({"--arch", "sm_90"});
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"make", "pass"},
                                          {"other-target", "error/host"},
                                          {"other-compiler", "error/host"},
                                          {"no-compiler", "error/host"},
                                          {"fails", "fail/build"}}))
      << outcome;
  EXPECT_THAT(detail(outcome, "other-compiler"), HasSubstr("area.o with another compiler"));
}

}  // namespace
}  // namespace warpcheck::kit
