#include "run/program/projects.hpp"
#include "support/system.hpp"

namespace warpcheck::kit {
namespace {

using testing::HasSubstr;

class ProjectBundles : public CmakeProjects {
 protected:
  // Runs the project's bundle on a host that has neither the project nor CMake.
  Outcome run_elsewhere() const {
    const Outcome built = warpcheck({"build", "--arch", "sm_90", "--bundle", elsewhere_ / "bundle"});
    EXPECT_EQ(built.exit_code, 0) << built;
    for (const auto& entry : fs::directory_iterator(path())) fs::remove_all(entry);
    Sandbox node;
    node.use_fake_gpus("9.0");
    node.use_empty_cache();
    make_folders(node / "bin");
    for (const char* tool : {"sh", "grep", "echo", "rm", "touch", "cmp", "test", "env"})
      fs::create_symlink(find_program(tool).value(), node / "bin" / tool);
    node.environment["PATH"] = node / "bin";
    return node.run({"--bundle", elsewhere_ / "bundle"});
  }
};

TEST_F(ProjectBundles, RunWithoutTheProjectAndWithoutCMake) {
  add_case("ctest", "program: {cmake: {source: .., exclude_labels: slow}}\nknown: {test: wrong, why: It is meant to.}");
  expected_.erase("ctest::hangs");
  expected_["ctest::wrong"] = "xfail/mismatch";
  const Outcome outcome = run_elsewhere();
  EXPECT_EQ(outcome.verdicts(), expected_) << outcome;
}

TEST_F(ProjectBundles, CarryWhatTheirTestsNeed) {
  write_project(R"(file(WRITE ${CMAKE_BINARY_DIR}/Testing/matrix.a good)
file(MAKE_DIRECTORY ${CMAKE_BINARY_DIR}/results)
file(WRITE ${CMAKE_BINARY_DIR}/baked.sh "grep good '${CMAKE_SOURCE_DIR}/only here.txt'")
add_test(NAME folder COMMAND grep -r good ${CMAKE_SOURCE_DIR}/data)
add_test(NAME generated COMMAND sh -c "grep good Testing/matrix.a && test -d results")
add_test(NAME two-paths COMMAND sh -c "cmp ${CMAKE_SOURCE_DIR}/in/a ${CMAKE_SOURCE_DIR}/out/a && grep -sH good $FROM_PRESET; echo $FROM_PRESET")
set_tests_properties(two-paths PROPERTIES PASS_REGULAR_EXPRESSION "of-preset:good.*ci /")
add_test(NAME baked COMMAND sh baked.sh)
add_test(NAME script COMMAND ${CMAKE_COMMAND} -P ${CMAKE_SOURCE_DIR}/scripts/run.cmake)
add_test(NAME by-name COMMAND cmake -E true)
file(WRITE ${CMAKE_BINARY_DIR}/late.cmake [[
if(DEFINED ENV{CUDA_LOG_FILE})
  add_test(only-with-a-gpu echo)
endif()]])
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_BINARY_DIR}/late.cmake))",
                "preset: ci");
  write("CMakePresets.json", R"({"version": 3, "configurePresets": [{"name": "ci", "binaryDir": "b"}],
    "testPresets": [{"name": "ci", "configurePreset": "ci", "environment": {"FROM_PRESET": "${presetName} ${sourceDir}/of-preset"}}]})");
  for (const char* file : {"data/inputs.d/two.txt", "in/a", "out/a", "only here.txt", "of-preset"}) write(file, "good");
  write("scripts/run.cmake", "include(${CMAKE_CURRENT_LIST_DIR}/../cmake/util.cmake)\ninclude(CMakePrintHelpers)");
  write("cmake/util.cmake", "");
  const Outcome outcome = run_elsewhere();
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
  EXPECT_EQ(outcome.rows().size(), 7U);
}

TEST_F(ProjectBundles, LeaveOutWhatGitIgnoresUnlessItIsNamed) {
  write_project(
      R"(add_test(NAME sees COMMAND sh -c "test -e kept && test ! -e .env && test ! -e data/key.pem && test ! -e warpcheck.db"
  WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
add_test(NAME logs COMMAND sh -c "touch $0 && test ! -e private/key" ${CMAKE_SOURCE_DIR}/private/log WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
add_test(NAME names COMMAND grep -r . ${CMAKE_SOURCE_DIR}/fetched ${CMAKE_SOURCE_DIR}/named.pem))");
  add_case("data",
           "program: {command: 'test -e data/plain && test ! -e data/key.pem && test -e data/own.pem', data: [data, "
           "data/own.pem]}");
  write(".gitignore", ".env\n*.pem\nfetched/\nprivate/\n");
  for (const char* file : {"kept", ".env", "data/key.pem", "named.pem", "fetched/set", "private/key",
                           "cases/data/plain", "cases/data/key.pem", "cases/data/own.pem"})
    write(file, "text");
  ASSERT_EQ(execute({"git", "init", "-q"}).exit_code, 0);
  const Outcome outcome = run_elsewhere();
  EXPECT_EQ(outcome.verdicts(),
            (Verdicts{{"ctest::sees", "pass"}, {"ctest::logs", "pass"}, {"ctest::names", "pass"}, {"data", "pass"}}))
      << outcome;
}

TEST_F(ProjectBundles, WhatCannotTravelIsRefusedWhenTheBundleIsBuilt) {
  const auto refusal = [&] {
    const Outcome outcome = warpcheck({"build", "--arch", "sm_90", "--bundle", "bundle"});
    EXPECT_EQ(outcome.exit_code, 2) << outcome;
    EXPECT_NE(warpcheck({"run", "--bundle", "bundle"}).exit_code, 0);
    return outcome.text();
  };
  write_project("add_test(NAME builds COMMAND ${CMAKE_COMMAND} --build .)");
  EXPECT_THAT(refusal(), HasSubstr("the test builds compiles"));

  write_project(
      "enable_language(C)\nadd_executable(check check.c)\ntarget_compile_definitions(check PRIVATE "
      "DATA=\"${CMAKE_SOURCE_DIR}/answer.txt\")");
  write("check.c", "#include <stdio.h>\nint main() { return !fopen(DATA, \"r\"); }\n");
  EXPECT_THAT(refusal(), HasSubstr("answer.txt compiled in"));

  add_case("ctest", "program: {command: ./script}");
  EXPECT_THAT(refusal(), HasSubstr("until `data` lists"));
}

}  // namespace
}  // namespace warpcheck::kit
