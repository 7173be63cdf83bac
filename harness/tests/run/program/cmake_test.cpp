#include "run/program/stage.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class CmakeProjects : public ProgramTest {
 protected:
  CmakeProjects() {
    fs::copy(fixture("shapes"), path(), fs::copy_options::recursive);
    // The builds of one sandbox are of no use to another.
    use_empty_cache();
  }

  void edit(const fs::path& file, std::string_view from, std::string_view to) const {
    write(file, replace_all(read_file(path() / file), from, to));
  }

  Verdicts expected_{{"ctest::ns::square [2 by 2]", "pass"}, {"ctest::wrong", "fail/mismatch"},
                     {"ctest::must-fail", "pass"},           {"ctest::must-fail-but-passes", "fail/mismatch"},
                     {"ctest::reads-data", "pass"},          {"ctest::prints-nan", "fail/mismatch"},
                     {"ctest::crashes", "fail/crash"},       {"ctest::hangs", "fail/timeout"},
                     {"ctest::skips", "skip/requires"},      {"ctest::disabled", "skip/requires"},
                     {"ctest::uses-fixture", "pass"},        {"ctest::makes-fixture", "pass"},
                     {"ctest::unbuilt", "fail/build"}};
};

TEST_F(CmakeProjects, TheDraftGivesEachTestAResultAndBuildsIncrementally) {
  ASSERT_EQ(warpcheck({"init"}).exit_code, 0);
  const Outcome first = run();
  EXPECT_EQ(first.verdicts(), expected_) << first;
  EXPECT_EQ(first.result("ctest::wrong").at("arch"), "sm_90");
  EXPECT_EQ(run({"ctest::uses-fixture"}).verdicts(),
            (Verdicts{{"ctest::uses-fixture", "pass"}, {"ctest::makes-fixture", "pass"}}));

  // The library would no longer compile, if anything were to compile it again.
  const auto written = fs::last_write_time(path() / "area.cu");
  write("area.cu", "#error\n");
  fs::last_write_time(path() / "area.cu", written);
  edit("check.cpp", "? 0 : 1", "? 1 : 0");
  EXPECT_EQ(run({"ctest::wrong"}).verdicts(), (Verdicts{{"ctest::wrong", "pass"}}));

  write("area.cu", "#error no luck\n");
  const Outcome broken = run();
  EXPECT_EQ(broken.verdicts(), (Verdicts{{"ctest", "fail/build"}}));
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

TEST_F(CmakeProjects, ABundleRunsWithoutTheProjectAndWithNoToolButCtest) {
  add_case("ctest", "program: {cmake: {source: .., exclude_labels: slow}}\nknown: {test: wrong, why: It is meant to.}");
  const Outcome built = warpcheck({"build", "--arch", "sm_90", "--bundle", "bundle"});
  ASSERT_EQ(built.exit_code, 0) << built;

  Sandbox node;
  node.use_fake_gpus("9.0");
  node.use_empty_cache();
  fs::rename(path() / "bundle", node / "bundle");
  for (const auto& entry : fs::directory_iterator(path())) fs::remove_all(entry);
  make_folders(node / "bin");
  for (const char* tool : {"sh", "grep", "echo", "rm", "touch"})
    fs::create_symlink(find_program(tool).value(), node / "bin" / tool);
  node.environment["PATH"] = node / "bin";
  EXPECT_THAT(detail(node.run({"--bundle", "bundle"}), "ctest"), HasSubstr("no ctest"));
  fs::create_symlink(find_program("ctest").value(), node / "bin/ctest");
  expected_.erase("ctest::hangs");
  expected_["ctest::wrong"] = "xfail/mismatch";
  const Outcome outcome = node.run({"--bundle", "bundle"});
  EXPECT_EQ(outcome.verdicts(), expected_) << outcome;
}

TEST_F(CmakeProjects, ABundleKeepsDataAndProgramsWhateverTheirNames) {
  write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
project(data LANGUAGES CUDA)
enable_testing()
add_library(area STATIC area.cu)
file(WRITE ${CMAKE_BINARY_DIR}/Testing/matrix.a bad)
add_test(NAME sources COMMAND sh -c "! grep -r bad \"$0\"" ${CMAKE_SOURCE_DIR}/data)
add_test(NAME generated COMMAND sh -c "! grep -s bad Testing/matrix.a"))");
  write("data/good.txt", "");
  write("data/inputs.d/two.txt", "bad");
  add_case("ctest", "program: {cmake: ..}");
  ASSERT_EQ(warpcheck({"build", "--arch", "sm_90", "--bundle", "bundle"}).exit_code, 0);
  EXPECT_EQ(run({"--bundle", "bundle"}).verdicts(),
            (Verdicts{{"ctest::sources", "fail/mismatch"}, {"ctest::generated", "fail/mismatch"}}));
}

TEST_F(CmakeProjects, ATestSeesWhatAFreshConfigurationAndCtestWouldGiveIt) {
  write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
project(modes LANGUAGES CUDA)
include(testing.cmake)
add_library(area STATIC area.cu)
include(mode.cmake)
add_test(NAME mode COMMAND test ${MODE} = good)
add_test(NAME variables COMMAND sh -c "env | grep -e ^GONE= -e ^CUDA_VISIBLE_DEVICES=GPU; which nvcc")
set_tests_properties(variables PROPERTIES ENVIRONMENT_MODIFICATION "GONE=unset:;CUDA_VISIBLE_DEVICES=unset:"
  ENVIRONMENT PATH=/usr/bin:/bin PASS_REGULAR_EXPRESSION "^CUDA_VISIBLE_DEVICES=GPU[^=]*/nvcc" FAIL_REGULAR_EXPRESSION GONE))");
  write("mode.cmake", R"(set(MODE good CACHE STRING ""))");
  write("testing.cmake", "enable_testing()");
  environment["GONE"] = "1";
  add_case("ctest", "program: {cmake: ..}");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"ctest::mode", "pass"}, {"ctest::variables", "pass"}})) << outcome;
  const auto written = fs::last_write_time(path() / "mode.cmake");
  edit("mode.cmake", "good", "broken");
  fs::last_write_time(path() / "mode.cmake", written);
  EXPECT_EQ(run({"ctest::mode"}).verdicts(), (Verdicts{{"ctest::mode", "fail/mismatch"}}));

  write("testing.cmake", "");
  EXPECT_EQ(run().verdicts(), (Verdicts{{"ctest", "fail/stdout"}}));

  add_case("ctest", "program: {cmake: .., env: {CUDA_HOME: /other}}");
  EXPECT_THAT(run().errors, HasSubstr("warpcheck sets CUDA_HOME itself"));
}

TEST_F(CmakeProjects, IsConfiguredAgainOnlyIfAFileOrAVariableHasChanged) {
  write(".tests/CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.20)
project(globs LANGUAGES CUDA)
enable_testing()
add_library(area STATIC ../area.cu)
file(APPEND ${CMAKE_SOURCE_DIR}/.configurations x)
file(GLOB lists ../lists/*.txt *.list)
foreach(list IN LISTS lists)
  file(STRINGS ${list} names)
  foreach(name IN LISTS names)
    add_test(NAME ${name}$ENV{SUFFIX} COMMAND ${name})
  endforeach()
endforeach())");
  write(".linked/one.txt", "true");
  // A source folder stays one although someone has run CMake within it.
  write(".linked/CMakeLists.txt", "");
  write(".linked/CMakeCache.txt", "");
  fs::create_directory_symlink(".linked", path() / "lists");
  add_case("ctest", "program: {cmake: ../.tests}");
  // The fake GPU's files change with each run.
  const TempFolder gpus;
  environment["FAKE_STATE"] = gpus.path();
  const auto configurations = [&] { return fs::file_size(path() / ".tests/.configurations"); };

  Verdicts expected{{"ctest::true", "pass"}};
  EXPECT_EQ(run().verdicts(), expected);
  write("build/CMakeCache.txt", "");
  EXPECT_EQ(run().verdicts(), expected);
  EXPECT_EQ(configurations(), 1U);

  write("lists/two.txt", "echo");
  expected["ctest::echo"] = "pass";
  EXPECT_EQ(run().verdicts(), expected);

  write(".tests/three.list", "false");
  expected["ctest::false"] = "fail/mismatch";
  EXPECT_EQ(run().verdicts(), expected);

  const auto written = fs::last_write_time(path() / "lists/two.txt");
  write("lists/two.txt", "test");
  fs::last_write_time(path() / "lists/two.txt", written);
  EXPECT_EQ(run({"ctest::test"}).verdicts(), (Verdicts{{"ctest::test", "fail/mismatch"}}));

  environment["SUFFIX"] = "2";
  EXPECT_EQ(run({"ctest::true2"}).verdicts(), (Verdicts{{"ctest::true2", "pass"}}));

  fs::rename(path() / "warpcheck.yaml", path() / "warpcheck.yml");
  EXPECT_EQ(run({"ctest::true2"}).exit_code, 0);
  write("lists/four.txt", "pwd");
  EXPECT_EQ(run({"ctest::pwd2"}).verdicts(), (Verdicts{{"ctest::pwd2", "pass"}}));

  // A checkout that cannot be examined to the end is never taken to be unchanged.
  fs::create_directory_symlink("loop", path() / "loop");
  const auto before = configurations();
  for (int n = 0; n < 2; ++n) EXPECT_EQ(run({"ctest::true2"}).exit_code, 0);
  EXPECT_EQ(configurations(), before + 2);
}

TEST_F(CmakeProjects, WhatCannotTravelIsRefusedWhenTheBundleIsBuilt) {
  add_case("ctest", "program: {cmake: ..}");
  const std::string lists = read_file(path() / "CMakeLists.txt");
  const auto refusal = [&] {
    const Outcome outcome = warpcheck({"build", "--arch", "sm_90", "--bundle", "bundle"});
    EXPECT_EQ(outcome.exit_code, 2) << outcome;
    EXPECT_NE(warpcheck({"run", "--bundle", "bundle"}).exit_code, 0);
    return outcome.text();
  };
  write("CMakeLists.txt", lists + "add_test(NAME script COMMAND ${CMAKE_COMMAND} -E true)\n");
  EXPECT_THAT(refusal(), HasSubstr("the test script runs cmake"));

  write("CMakeLists.txt",
        lists + "target_compile_definitions(check PRIVATE DATA=\"${CMAKE_SOURCE_DIR}/answer.txt\")\n");
  write("check.cpp", "#include <cstdio>\nint main() { return std::fopen(DATA, \"r\") == nullptr; }\n");
  EXPECT_THAT(refusal(), HasSubstr("answer.txt compiled in"));

  add_case("ctest", "program: {command: ./script}");
  EXPECT_THAT(refusal(), HasSubstr("until `data` lists"));
}

TEST_F(CmakeProjects, HardCodedArchitecturesAreAnErrorUntilTheyAreMended) {
  add_case("ctest", "program: {cmake: {source: .., tests: square}}");
  edit("CMakeLists.txt", "enable_testing()", "enable_testing()\nset(CMAKE_CUDA_ARCHITECTURES 80)");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"ctest", "error/host"}})) << outcome;
  EXPECT_THAT(detail(outcome, "ctest"), AllOf(HasSubstr("sm_80"), HasSubstr("not for sm_90")));

  edit("CMakeLists.txt", "set(CMAKE_CUDA_ARCHITECTURES 80)", "");
  EXPECT_EQ(run().verdicts(), (Verdicts{{"ctest::ns::square [2 by 2]", "pass"}}));

  add_case("ctest", "program: {cmake: {source: .., tests: nothing}}");
  EXPECT_EQ(run().verdicts(), (Verdicts{{"ctest", "fail/stdout"}}));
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
  const Outcome outcome = run();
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
