// A kept build gives the verdicts that an empty cache would give.
#include <csignal>
#include <numeric>
#include <random>

#include "run/program/projects.hpp"
#include "support/system.hpp"
#include "toolchain/external/build_inputs.hpp"

namespace warpcheck::kit {
namespace {

using KeptBuilds = CmakeProjects;

// Each test is named after a value that the build has found by another route, so the list of tests shows a stale one.
constexpr std::string_view many_routes = R"(enable_language(C)
include(ExternalProject)
file(STRINGS read.txt read)
file(GLOB globbed RELATIVE ${CMAKE_SOURCE_DIR} *.glob)
include(default.cmake)
include(${OUTSIDE}/outside.cmake)
add_test(NAME "configured ${read} ${globbed} ${DEFAULT} ${outside} $ENV{SETTING}" COMMAND true)

add_executable(printer printer.c)
target_include_directories(printer PRIVATE first second ${OUTSIDE})
set_target_properties(printer PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PLACE})
ExternalProject_Add(inner SOURCE_DIR ${CMAKE_SOURCE_DIR} BINARY_DIR inner CONFIGURE_COMMAND "" INSTALL_COMMAND ""
  BUILD_COMMAND cp ${CMAKE_SOURCE_DIR}/inner.txt .)
add_custom_command(OUTPUT found.cmake DEPENDS inner COMMAND sh ${CMAKE_SOURCE_DIR}/discover.sh ${OUTSIDE})
add_custom_target(discover ALL DEPENDS found.cmake)
set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES ${CMAKE_BINARY_DIR}/found.cmake)

add_test(NAME prints COMMAND printer)
file(WRITE ${CMAKE_BINARY_DIR}/made.txt "as built")
add_test(NAME tidy COMMAND sh -c "grep built made.txt && test ! -e left.txt && touch left.txt && echo used > made.txt"))";

TEST_F(KeptBuilds, AgreeWithAnEmptyCacheAfterRandomEditsAndStops) {
  std::mt19937 random(std::stoul(environment_variable("WARPCHECK_SEED").value_or("1")));
  const std::string outside = elsewhere_.path();
  write("printer.c",
        "#include <stdio.h>\n#include <far.h>\n#include \"near.h\"\nint main() { printf(\"%d %d %d\", NEAR, FAR, "
        "FLAG); return 1; }");
  write("discover.sh", R"sh(echo 'add_test(first true)' > found.cmake
if [ -e $1/hold ]; then touch $1/reached; sleep 60; fi
echo "add_test(inner-$(cat inner/inner.txt) true)" >> found.cmake)sh");
  // Dates never tell of these edits.
  const auto put = [&](const fs::path& file, const std::string& text) {
    write(file, text);
    fs::last_write_time(path() / file, fs::file_time_type::clock::now() - std::chrono::hours(24));
  };
  const std::vector<std::function<void(int)>> edits{
      [&](int n) { put("read.txt", std::to_string(n)); },
      [&](int n) { put(fmt::format("{}.glob", n), ""); },
      [&](int n) { put("default.cmake", fmt::format("set(DEFAULT {} CACHE STRING \"\")", n)); },
      [&](int n) { put(outside + "/outside.cmake", fmt::format("set(outside {})", n)); },
      [&](int n) { put(outside + "/far.h", fmt::format("#define FAR {}", n)); },
      [&](int n) { put("second/near.h", fmt::format("#define NEAR {}", n)); },
      [&](int n) { put("inner.txt", std::to_string(n)); },
      [&](int n) { environment["SETTING"] = std::to_string(n); },
      [&](int n) { environment["CFLAGS"] = fmt::format("-DFLAG={}", n); },
      [&](int n) {
        write_project(fmt::format("set(PLACE {})\n{}", n % 2 == 0 ? "bin" : "${CMAKE_SOURCE_DIR}/bin", many_routes),
                      "options: [-DOUTSIDE=" + outside + "]");
      },
      [&](int n) { put("first/near.h", fmt::format("#define NEAR -{}", n)); }};
  for (std::size_t n = 0; n + 1 < edits.size(); ++n) edits[n](0);
  const auto results = [&] {
    const Outcome outcome = run();
    EXPECT_EQ(verdict_of(outcome.result("ctest::tidy")), "pass") << outcome;
    return outcome.verdicts({"case_name", "detail"});
  };
  results();

  std::vector<std::size_t> order(edits.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  for (int step = 1; const std::size_t chosen : order) {
    edits[chosen](step += 2);
    if (random() % 4 == 0) {
      write(outside + "/hold", "");
      put("read.txt", "stopped");
      const Child stopped(command({"run"}), {});
      ASSERT_TRUE(eventually([&] { return fs::remove(outside + "/reached"); }));
      kill(stopped.pid(), random() % 2 == 0 ? SIGTERM : SIGKILL);
      ASSERT_TRUE(eventually([&] { return stopped.has_exited() && processes().empty(); }));
      fs::remove(outside + "/hold");
    }
    if (random() % 4 == 0) results();
    const Verdicts kept = results();
    const auto cache = environment["WARPCHECK_CACHE"];
    environment["WARPCHECK_CACHE"] = elsewhere_ / fmt::format("empty-{}", step);
    EXPECT_EQ(kept, results()) << "after edit " << chosen;
    environment["WARPCHECK_CACHE"] = cache;
  }
}

TEST_F(KeptBuilds, AnUnchangedProjectIsNotBuiltAndAnEditCompilesOneFile) {
  // This compiler notes each file that it really compiles.
  write(elsewhere_ / "bin/c++", fmt::format("#!/bin/sh\necho \"$*\" >> {}/calls\nexec {} \"$@\"\n",
                                            elsewhere_.path().native(), find_program("c++")->native()));
  fs::permissions(elsewhere_ / "bin/c++", fs::perms::owner_all);
  environment["CXX"] = elsewhere_ / "bin/c++";
  const auto compiled = [&] {
    const std::string calls = read_file(elsewhere_ / "calls");
    write(elsewhere_ / "calls", "");
    return std::ranges::count_if(split(calls, '\n'), [](const std::string& line) {
      return contains(line, "-c ") && line.ends_with("/check.cpp");
    });
  };
  add_case("ctest", "program: {cmake: {source: .., tests: square}}");
  ASSERT_EQ(run().exit_code, 0);
  EXPECT_EQ(compiled(), 1);

  // None of these is an input.
  fs::last_write_time(path() / "area.cu", fs::file_time_type::clock::now());
  write("build/CMakeCache.txt", "");
  write("night.log", "");
  environment["OLDPWD"] = "/";
  EXPECT_EQ(count_of(run({"--verbose", "--junit", "report.xml"}), "project: building"), 0U);
  EXPECT_EQ(count_of(run({"--verbose", "--junit", "report.xml"}), "project: building"), 0U);

  edit("area.cu", "\n", "\n\n");
  EXPECT_EQ(count_of(run({"--verbose"}), "area.cu has changed"), 1U);
  EXPECT_EQ(compiled(), 0);
  edit("check.cpp", "? 0 : 1", "? 1 : 0");
  EXPECT_EQ(run().exit_code, 1);
  EXPECT_EQ(compiled(), 1);
}

TEST(Checkout, TrustsTheSignatureOfNoFileThatWasFreshOrHasChangedSince) {
  const TempFolder folder;
  const TempFolder elsewhere;
  const Cache cache(elsewhere.path());
  const fs::path file = folder / "file";
  const auto scan = [&](const Checkout& earlier) { return Checkout({folder.path()}, {}, cache, earlier); };
  // A record with other contents shows whether the file has been read again.
  const auto is_read_again = [&](Checkout earlier) {
    earlier.files.at(file).contents = {};
    return !scan(earlier).first_difference(earlier).empty();
  };
  const Clock::time_point written = Clock::now();
  write_file(file, "old");
  const Checkout fresh = scan({});
  // A busy host may take so long over the scan that the file has settled.
  const bool was_fresh = Clock::now() - written < Seconds(1.9);
  ASSERT_TRUE(eventually([&] { return is_settled(changed_at(file)); }));
  EXPECT_TRUE(is_read_again(fresh) || !was_fresh);
  const Checkout settled = scan({});
  EXPECT_FALSE(is_read_again(settled));

  const auto date = fs::last_write_time(file);
  write_file(file, "new");
  fs::last_write_time(file, date);
  EXPECT_EQ(scan(settled).first_difference(settled), file);
}

TEST_F(KeptBuilds, ACommandIsRunAgainForWhatOnlyOneOfNvccsPassesReads) {
  write(elsewhere_ / "host.h", "constexpr int code = 0;");
  write(elsewhere_ / "device.h", "");
  write("main.cu",
        fmt::format(
            "#ifdef __CUDA_ARCH__\n#include \"{0}/device.h\"\n#define code 0\n#else\n#include \"{0}/host.h\"\n#endif\n"
            "__global__ void k() {{}}\nint main() {{ return code + FLAG; }}",
            elsewhere_.path().native()));
  add_case("make", R"(params: {flag: [0, 1]}
flags: [-DFLAG=$flag]
program:
  build: nvcc $CUDAFLAGS -c "$WARPCHECK_CASE_DIR/../main.cu" -o main.o && nvcc main.o -o main
  command: '"$WARPCHECK_BUILD_DIR/main"')");
  EXPECT_EQ(run().verdicts(), (Verdicts{{"make[flag=0]", "pass"}, {"make[flag=1]", "fail/exit_code"}}));
  EXPECT_EQ(count_of(run({"--verbose"}), "project: building"), 0U);
  write(elsewhere_ / "host.h", "constexpr int code = -1;");
  EXPECT_EQ(run().verdicts(), (Verdicts{{"make[flag=0]", "fail/exit_code"}, {"make[flag=1]", "pass"}}));
  write(elsewhere_ / "device.h", "#error");
  EXPECT_EQ(run({"make[flag=1]"}).verdicts(), (Verdicts{{"make[flag=1]", "fail/build"}}));
}

TEST_F(KeptBuilds, FollowFilesElsewhereHoweverTheCompilerFindsThem) {
  const fs::path far = elsewhere_ / "job@2";
  const auto put_library = [&](int value) {
    write(far / "f.c", fmt::format("int f() {{ return {}; }}", value));
    execute({"sh", "-c", "cd $0 && cc -c f.c && ar r libf.a f.o", far});
  };
  put_library(0);
  write(far / "1/version.h", "#define VERSION 0");
  write(far / "2/version.h", "#define VERSION 1");
  fs::create_directory_symlink("1", far / "current");
  write(far / "compiled.c", "#include <version.h>\nint g() { return VERSION; }");
  write(far / "relative/add.h", "#define ADD 0");
  write("main.c", "#include <add.h>\nint f(), g();\nint main() { return f() + g() + ADD; }");
  write("Makefile", fmt::format("all:\n\tnvcc $(CUDAFLAGS) -c area.cu -o $(B)/area.o\n\tcc -isystem {0}/current -c "
                                "{0}/compiled.c -o $(B)/g.o\n"
                                "\tcc -I{1}/relative main.c $(B)/g.o -lf -o $(B)/main\n",
                                far.native(), fs::relative(far, path()).native()));
  environment["LIBRARY_PATH"] = far;
  add_case("t", R"(program: {build: 'make -C "$WARPCHECK_CASE_DIR/.." B="$PWD"', command: $WARPCHECK_BUILD_DIR/main})");
  ASSERT_EQ(run().exit_code, 0);

  const auto expect_code = [&](int code) {
    EXPECT_THAT(detail(run(), "t"), testing::HasSubstr(fmt::format("exited with {}", code)));
  };
  fs::remove(far / "current");
  fs::create_directory_symlink("2", far / "current");
  expect_code(1);
  write(far / "compiled.c", "int g() { return 2; }");
  expect_code(2);
  write(far / "relative/add.h", "#define ADD 1");
  expect_code(3);
  put_library(1);
  expect_code(4);
}

TEST_F(KeptBuilds, EachLaneRunsItsOwnProgramThoughItLiesAmongTheSources) {
  write("main.cu", "__global__ void k() {}\nint main() { return BAD; }");
  write_project(R"(set(main ${CMAKE_SOURCE_DIR}/main)
add_custom_target(main_program ALL $ENV{CUDACXX} -arch=sm_90 -c ${main}.cu -o main.o COMMAND $ENV{CUDACXX} main.o -o ${main})
add_test(NAME main COMMAND ${main}))");
  configure(
      fmt::format("toolkits: [{{name: bad, path: {0}, flags: [-DBAD=1]}}, {{name: good, path: {0}, flags: [-DBAD=0]}}]",
                  toolkit_folder().native()));
  EXPECT_EQ(run().verdicts({"toolkit"}), (Verdicts{{"bad", "fail/mismatch"}, {"good", "pass"}}));

  // The user's own build has left this one.
  fs::copy_file("/bin/true", path() / "main");
  write("main.cu", "#error");
  EXPECT_EQ(run({"--toolkit", "good"}).verdicts(), (Verdicts{{"ctest", "fail/build"}, {"ctest::main", "fail/build"}}));
}

TEST_F(KeptBuilds, ArePutBackWhateverATestHasDoneToThem) {
  write("data.txt", "as committed");
  write_project(R"(add_custom_target(large ALL truncate -s 2M large COMMAND cp /bin/true tool)
add_test(NAME takes COMMAND sh -c "rm large && mkdir -p a/b && chmod 0 a && cmp tool /bin/true && echo >> tool")
add_test(NAME edits COMMAND sh -c "grep committed data.txt && echo > data.txt && rm kernel.cu" WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}))");
  for (int night = 0; night < 2; ++night)
    EXPECT_EQ(run().verdicts(), (Verdicts{{"ctest::edits", "pass"}, {"ctest::takes", "pass"}}));
  EXPECT_EQ(read_file(path() / "data.txt"), "as committed");
}

TEST_F(KeptBuilds, ShowTestsWhatIsNoInputAsItIsNow) {
  const fs::path beside = elsewhere_.path().filename().concat("-beside");
  write("expected.log", "old");
  write_project(fmt::format(R"(add_test(NAME log COMMAND grep old ${{CMAKE_SOURCE_DIR}}/expected.log)
add_test(NAME beside COMMAND test ! -e ${{CMAKE_SOURCE_DIR}}/../{}))",
                            beside.native()));
  EXPECT_EQ(run().exit_code, 0);
  write("expected.log", "new");
  fs::create_directory_symlink(elsewhere_.path(), path().parent_path() / beside);
  EXPECT_EQ(run().verdicts(), (Verdicts{{"ctest::beside", "fail/mismatch"}, {"ctest::log", "fail/mismatch"}}));
  fs::remove(path().parent_path() / beside);
}

TEST_F(KeptBuilds, LeaveTheRepositoryOfAWorktreeAlone) {
  write_project(R"(execute_process(COMMAND git config core.planted yes WORKING_DIRECTORY ${CMAKE_SOURCE_DIR})
add_test(NAME history COMMAND git cat-file -e HEAD:kernel.cu WORKING_DIRECTORY ${CMAKE_SOURCE_DIR}))");
  ASSERT_EQ(execute({"sh", "-c",
                     "git init -q && git add *.* cases && git -c user.name=t -c user.email=t@localhost commit -qm t && "
                     "git worktree add -q $0/tree",
                     elsewhere_.path()})
                .exit_code,
            0);
  EXPECT_EQ(run({"--config", elsewhere_ / "tree/warpcheck.yaml"}).verdicts(), (Verdicts{{"ctest::history", "pass"}}));
  EXPECT_THAT(read_file(path() / ".git/config"), testing::Not(testing::HasSubstr("planted")));
}

TEST_F(KeptBuilds, NameTheUsersOwnFilesAndGiveAProgramThatDoesNotCompileAResult) {
  write("good.c", "#include <stdio.h>\nint main() { puts(__FILE__); return 1; }");
  write("bad.c", "#error");
  write_project(R"(enable_language(C)
add_executable(good good.c)
add_executable(bad bad.c)
add_executable(unasked EXCLUDE_FROM_ALL bad.c))",
                "executables: true");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.verdicts(),
            (Verdicts{{"ctest", "fail/build"}, {"ctest::bad", "fail/build"}, {"ctest::good", "fail/mismatch"}}));
  EXPECT_THAT(detail(outcome, "ctest::good"), testing::HasSubstr(" " + (path() / "good.c").native()));
  EXPECT_THAT(detail(outcome, "ctest"), testing::StartsWith((path() / "bad.c").native()));
}

}  // namespace
}  // namespace warpcheck::kit
