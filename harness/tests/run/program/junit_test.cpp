#include "run/program/stage.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {
namespace {

using testing::HasSubstr;

class JunitCommands : public ProgramTest {
 protected:
  void add_command(const std::string& name, std::string_view command, std::string_view yaml = "") const {
    add_case(name, fmt::format("program: {{command: {}, reports: junit}}\n{}", nlohmann::json(command).dump(), yaml));
  }

  // Catch2's and doctest's fixtures hold the same tests.
  void expect_sections_to_fold(const std::string& file, std::string_view flags, Words libraries = {}) const {
    libraries.insert(libraries.begin(), {"g++", fixture(file), "-o", "tests"});
    ASSERT_EQ(execute(libraries).exit_code, 0);
    add_command("t", fmt::format(R"(./tests {}"$WARPCHECK_REPORT")", flags));
    const Outcome outcome = run();
    EXPECT_EQ(outcome.verdicts(), (Verdicts{{"t::adds [small], numbers", "pass"},
                                            {"t::a/b in ns::name", "fail/mismatch"},
                                            {"t::crashes", "fail/crash"},
                                            {"t::comes last", "pass"}}))
        << outcome;
    EXPECT_THAT(detail(outcome, "t::a/b in ns::name"), HasSubstr("in section wrong"));
    EXPECT_EQ(run({"t::adds [small], numbers"}).verdicts(), (Verdicts{{"t::adds [small], numbers", "pass"}}));
  }

  static constexpr std::string_view pytest =
      R"(/usr/bin/python3 -m pytest -p no:cacheprovider tests --junitxml "$WARPCHECK_REPORT")";
};

TEST_F(JunitCommands, EveryWayToMarkAFailureCounts) {
  write("a.xml",
        R"(<testsuite><testcase name="t" status="failed"/><testcase name="u" timestamp="12/29/2026"/></testsuite>)");
  write("b.xml", R"(<testsuites><error/><testsuite><testcase name="t"/></testsuite></testsuites>)");
  for (const std::string name : {"a", "b"}) add_command(name, fmt::format(R"(cat {}.xml >"$WARPCHECK_REPORT")", name));
  EXPECT_EQ(run().verdicts(),
            (Verdicts{{"a::t", "fail/mismatch"}, {"a::u", "pass"}, {"b", "fail/exit_code"}, {"b::t", "pass"}}));
}

TEST_F(JunitCommands, Catch2) {
  // Debian 12 has version 2, which is a header alone, and Ubuntu 24.04 has version 3.
  const bool is_a_library = fs::exists("/usr/include/catch2/catch_test_macros.hpp");
  expect_sections_to_fold("catch2_tests.cpp", "--reporter junit --out ",
                          is_a_library ? Words{"-lCatch2Main", "-lCatch2"} : Words());
}

TEST_F(JunitCommands, Doctest) { expect_sections_to_fold("doctest_tests.cpp", "-r=junit --out="); }

TEST_F(JunitCommands, DoctestsNamesakesStayApart) {
  write("tests.cpp", R"(#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
#include <cstdlib>
TEST_SUITE("gemm") { TEST_CASE("empty") { abort(); } TEST_CASE("alone") {} }
TEST_SUITE("scan") { TEST_CASE("empty") {} }
TEST_SUITE("scan") { TEST_CASE("empty") { CHECK(false); } }
TEST_CASE("last") {})");
  ASSERT_EQ(execute({"g++", "tests.cpp", "-o", "tests"}).exit_code, 0);
  add_command("t", R"(./tests -r=junit -o="$WARPCHECK_REPORT")");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"t::empty (gemm)", "fail/crash"},
                                          {"t::alone", "pass"},
                                          {"t::empty (scan)", "pass"},
                                          {"t::empty (scan) (2)", "fail/mismatch"},
                                          {"t::last", "pass"}}))
      << outcome;
  EXPECT_EQ(run({"t::empty (scan)"}).verdicts(), (Verdicts{{"t::empty (scan)", "pass"}}));
}

TEST_F(JunitCommands, KnownFailuresExplainTheCodesOfBazelAndNextest) {
  const auto add_runner = [&](const std::string& name, int code) {
    write(name + ".xml",
          fmt::format("<testsuite name='{}'><testcase name='b'><failure/></testcase></testsuite>", name));
    add_command(name, fmt::format(R"(cp {}.xml "$WARPCHECK_REPORT"; exit {})", name, code),
                "known: {test: '*b', why: w}");
  };
  add_runner("bazel", 3);
  add_runner("nextest", 100);
  EXPECT_EQ(run().exit_code, 0);
  add_runner("pytest", 3);
  EXPECT_EQ(verdict_of(run().result("pytest")), "fail/exit_code");
}

TEST_F(JunitCommands, OnlyWholeVariablesAreReplaced) {
  add_case("t", "program: {command: [sh, -c, 'echo \"$0\" >seen', $WARPCHECK_REPORT_DIR]}");
  run();
  EXPECT_EQ(read_file(path() / "seen"), "$WARPCHECK_REPORT_DIR\n");
}

TEST_F(JunitCommands, GoogleTest) {
  write("tests.cpp", R"(#include <gtest/gtest.h>
TEST(A, Passes) {}
TEST(A, Fails) { FAIL() << "no luck"; }
TEST(A, Skips) { GTEST_SKIP(); }
TEST(A, Crashes) { abort(); }
TEST(A, ComesLast) {})");
  ASSERT_EQ(execute({"g++", "tests.cpp", "-lgtest_main", "-lgtest", "-o", "tests"}).exit_code, 0);
  add_command("t", R"(./tests --gtest_output=xml:"$WARPCHECK_REPORT")");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"t::A.Passes", "pass"},
                                          {"t::A.Fails", "fail/mismatch"},
                                          {"t::A.Skips", "skip/requires"},
                                          {"t::A.Crashes", "fail/crash"},
                                          {"t::A.ComesLast", "pass"}}))
      << outcome;
}

TEST_F(JunitCommands, Ctest) {
  write("CTestTestfile.cmake", R"(add_test("a [b] c++" true)
add_test(fails false)
add_test(not-run ./missing)
add_test(disabled false)
add_test(skips false)
set_tests_properties(disabled PROPERTIES DISABLED ON)
set_tests_properties(skips PROPERTIES SKIP_RETURN_CODE 1)
)");
  add_command("t", R"(ctest --output-junit "$WARPCHECK_REPORT")");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"t::a [b] c++", "pass"},
                                          {"t::fails", "fail/mismatch"},
                                          {"t::not-run", "fail/build"},
                                          {"t::disabled", "skip/requires"},
                                          {"t::skips", "skip/requires"}}))
      << outcome;
  EXPECT_EQ(run({"t::a [b] c++"}).verdicts(), (Verdicts{{"t::a [b] c++", "pass"}}));
}

TEST_F(JunitCommands, Pytest) {
  write("tests/test_broken.py", "import no_such_module\n");
  write("tests/test_a.py", R"(import os, pytest
@pytest.mark.parametrize("text", ["a b", "x::y"])
def test_text(text): assert text == "a b"
@pytest.mark.xfail(reason="not yet")
def test_expected(): assert False
@pytest.mark.skip(reason="no need")
def test_skipped(): pass
def test_flaky():
    if not os.path.exists("seen"):
        open("seen", "w")
        assert False
def test_known(): assert False
)");
  add_command("t", pytest, "known: {test: '*.test_known', why: Reported.}");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"t::tests.test_a.test_text[a b]", "pass"},
                                          {"t::tests.test_a.test_text[x::y]", "fail/mismatch"},
                                          {"t::tests.test_a.test_expected", "xfail/mismatch"},
                                          {"t::tests.test_a.test_skipped", "skip/requires"},
                                          {"t::tests.test_a.test_flaky", "flaky/mismatch"},
                                          {"t::tests.test_a.test_known", "xfail/mismatch"},
                                          {"t::tests.test_broken", "fail/build"}}))
      << outcome;
  EXPECT_TRUE(outcome.result("t::tests.test_a.test_known").at("toolkit").is_null());
  EXPECT_EQ(run({"--failed", "latest", "t::*[x::y]"}).verdicts(),
            (Verdicts{{"t::tests.test_a.test_text[x::y]", "fail/mismatch"}}));
}

TEST_F(JunitCommands, ACrashOrAHangOfPytestCostsOnlyItsOwnTest) {
  write("tests/test_a.py", R"(import os, time
def test_first(): pass
def test_crashes(): os.abort()
def test_exits(): os._exit(0)
def test_hangs(): time.sleep(600)
def test_last(): pass
)");
  add_command("t", pytest, "timeout: 5\nknown: {test: '*hangs', cause: timeout, why: It would be confirmed slowly.}");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"t::tests.test_a.test_first", "pass"},
                                          {"t::tests.test_a.test_crashes", "fail/crash"},
                                          {"t::tests.test_a.test_exits", "fail/crash"},
                                          {"t::tests.test_a.test_hangs", "xfail/timeout"},
                                          {"t::tests.test_a.test_last", "pass"}}))
      << outcome;
}

TEST_F(JunitCommands, OnlyAWholeAndFreshReportThatAgreesWithTheExitCodePasses) {
  write("good.xml", R"(<testsuite><testcase name="a"/></testsuite>)");
  write("bad.xml", R"(<testsuite><testcase name="a"><failure/></testcase></testsuite>)");
  write("counted.xml", R"(<testsuite errors="1"><testcase name="a"/></testsuite>)");
  fs::last_write_time(path() / "good.xml", fs::file_time_type::clock::now() - std::chrono::hours(1));
  const auto add_script = [&](const std::string& name, const std::string& script) {
    add_command(name, replace_all(script, "@", R"("$WARPCHECK_REPORT")") + "; exit $?");
  };
  add_script("good", "cp good.xml @");
  add_script("missing", "true");
  add_script("stale", "cp -p good.xml @");
  add_script("empty", ": >@");
  add_script("no-tests", "echo '<testsuite/>' >@");
  add_script("cut", "head -c 31 good.xml >@");
  add_script("stopped", R"(echo '<testsuite><testcase name="a"/><testcase/></testsuite>' >@)");
  add_script("bad-exit", "cp good.xml @; false");
  add_script("hidden-failure", "cp bad.xml @");
  add_script("counted", "cp counted.xml @");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"good::a", "pass"},
                                          {"missing", "fail/exit_code"},
                                          {"stale", "fail/exit_code"},
                                          {"empty", "fail/crash"},
                                          {"no-tests", "fail/stdout"},
                                          {"cut", "fail/crash"},
                                          {"stopped", "fail/crash"},
                                          {"stopped::a", "pass"},
                                          {"bad-exit", "fail/exit_code"},
                                          {"bad-exit::a", "pass"},
                                          {"hidden-failure::a", "fail/mismatch"},
                                          {"counted", "fail/exit_code"},
                                          {"counted::a", "pass"}}))
      << outcome;
}

TEST_F(JunitCommands, ACommandRunsOnEachGpuAndDriverWithNoToolkit) {
  use_fake_gpus("9.0 8.0", "580.65");
  install_fake_driver("590.48.01");
  configure("toolkits: auto\ndrivers: [system, drivers/590.48.01]");
  environment["WARPCHECK_TOOLKITS"] = path() / "none";
  add_case("t", R"(program: {command: 'echo "$CUDA_VISIBLE_DEVICES" >>seen'})");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
  EXPECT_EQ(outcome.verdicts({"device", "driver"}).size(), 4);
  EXPECT_THAT(split(trim(read_file(path() / "seen")), '\n'),
              testing::UnorderedElementsAre(fake_uuid(0), fake_uuid(0), fake_uuid(1), fake_uuid(1)));
}

TEST_F(JunitCommands, ParametersStayText) {
  const std::string params = R"(params: {"name, text": [[odd, "a  'b'; $(touch hit) \"c\" *"]]})"
                             "\n";
  add_case("text", params + "program:\n  command: printf %s $text \"$text\" '$text'\n  stdout: $text$text$text");
  add_case("list", params + "program: {command: [printf, '%s', $text], stdout: $text}");
  const Outcome outcome = run();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"text[name=odd]", "pass"}, {"list[name=odd]", "pass"}})) << outcome;
  EXPECT_FALSE(fs::exists(path() / "hit"));
}

TEST_F(JunitCommands, ReportsOfAnotherCiJoinTheHistory) {
  configure("known: {test: 'b', toolkit: '12.6', why: Reported.}");
  write("good.xml", R"(<testsuite><testcase name="a"/><testcase name="b"/></testsuite>)");
  write(
      "bad.xml",
      R"(<testsuite><testcase name="a"><failure message="no luck"/></testcase><testcase name="b"><failure/></testcase></testsuite>)");
  const auto import = [&](const char* file, const char* toolkit) {
    return warpcheck(
        {"import", "--junit", file, "--run-id", "r", "--case", "unit", "--device", "H100", "--toolkit", toolkit});
  };
  EXPECT_EQ(import("good.xml", "12.4.131").exit_code, 0);
  EXPECT_EQ(warpcheck({"gate"}).exit_code, 0);
  EXPECT_THAT(import("bad.xml", "12.6.85").output, HasSubstr("2 results added to run r"));
  EXPECT_THAT(import("bad.xml", "12.6.85").output, HasSubstr("2 there already"));
  EXPECT_EQ(warpcheck({"export"}).exit_code, 0);
  EXPECT_EQ(warpcheck({"show", "unit", "--json"}).verdicts({"case_name", "toolkit"}),
            (Verdicts{{"unit::a 12.4", "pass"},
                      {"unit::b 12.4", "pass"},
                      {"unit::a 12.6", "fail/mismatch"},
                      {"unit::b 12.6", "xfail/mismatch"}}));
  EXPECT_EQ(warpcheck({"gate"}).exit_code, 1);
  EXPECT_THAT(warpcheck({"blame", "unit::a"}).output, HasSubstr("toolkit 12.6.85"));
}

}  // namespace
}  // namespace warpcheck::kit
