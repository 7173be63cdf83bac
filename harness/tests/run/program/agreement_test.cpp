// Made-up projects get the verdicts that their own tools give. $WARPCHECK_SEED chooses others.
#include <pugixml.hpp>

#include <random>

#include "run/program/stage.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {
namespace {

class Agreement : public ProgramTest {
 protected:
  std::string one_of(const Words& choices) { return choices[random_() % choices.size()]; }

  // Returns pass, fail or skip for each test of the report that the bare tool writes.
  Verdicts bare_verdicts(const std::string& command) const {
    execute({"sh", "-c", "WARPCHECK_REPORT=$PWD/bare.xml; " + command});
    pugi::xml_document report;
    EXPECT_TRUE(report.load_file((path() / "bare.xml").c_str()));
    Verdicts verdicts;
    for (const pugi::xpath_node& found : report.select_nodes("//testcase")) {
      const pugi::xml_node test = found.node();
      const std::string name = test.attribute("name").value();
      const std::string group = test.attribute("classname").value();
      const std::string skip = test.child("skipped").attribute("message").value();
      // ctest counts a test that it could not start as failed, but writes it as a skipped one.
      const bool has_failed = !test.child("failure").empty() || !test.child("error").empty() ||
                              contains(skip, "Unable to find") || contains(skip, "Missing") ||
                              contains(skip, "working directory");
      std::string& verdict = verdicts[group == name || group.empty() ? name : fmt::format("{}.{}", group, name)];
      if (verdict != "fail")
        verdict = has_failed ? "fail"
                  : !test.child("skipped").empty() || test.attribute("status").value() == std::string("disabled")
                      ? "skip"
                      : "pass";
    }
    return verdicts;
  }

  void expect_agreement(const std::string& program, const Verdicts& bare) const {
    add_case("t", "program: " + program);
    const Outcome outcome = run();
    Verdicts ours;
    for (const nlohmann::json& row : outcome.rows())
      ours[row.at("test").is_null() ? "" : row.at("test")] = row.at("status") == "xfail" ? "skip" : row.at("status");
    EXPECT_EQ(ours, bare) << program << outcome.errors;
    for (const char* verdict : {"pass", "fail", "skip"})
      EXPECT_THAT(bare, testing::Contains(testing::Pair(testing::_, verdict)));
  }

  static std::string junit_case(const std::string& command) {
    return nlohmann::json{{"command", command}, {"reports", "junit"}}.dump();
  }

  std::mt19937 random_{std::stoul(environment_variable("WARPCHECK_SEED").value_or("1"))};
};

TEST_F(Agreement, WithCtest) {
  std::string lists = R"(cmake_minimum_required(VERSION 3.22)
project(made_up NONE)
enable_testing()
file(WRITE ${CMAKE_BINARY_DIR}/below/k.cu "__global__ void k() {}")
add_custom_target(k ALL COMMAND nvcc -arch=sm_90 -c below/k.cu)
)";
  for (int n = 0; n < 80; ++n) {
    const std::string name =
        fmt::format("\"{}{}{}\"", one_of({"t", "a b", "x::y<1>", "c++ [", "$"}), n, one_of({"", "", "..", " Passed"}));
    const std::string script = one_of({"true", "true", "echo good", "printf bad >&2", "exit 1", "echo good; exit 3",
                                       "exit 77", "kill -SEGV $$", R"(test \"$A\" = 1)", "test -f k.cu",
                                       R"(test \"$#$1$2\" = '2a;b')", "echo skip me; false"});
    lists += fmt::format("add_test(NAME {} COMMAND {})\n", name,
                         random_() % 20 == 0 ? "./absent" : fmt::format(R"(sh -c "{}" sh "" "a;b")", script));
    for (auto count = random_() % 3; count > 0; --count) {
      lists += fmt::format(
          "set_tests_properties({} PROPERTIES {})\n", name,
          one_of({"WILL_FAIL ON", "SKIP_RETURN_CODE 77", "PASS_REGULAR_EXPRESSION \"good\\n\"",
                  "FAIL_REGULAR_EXPRESSION b.d", "SKIP_REGULAR_EXPRESSION skip", "ENVIRONMENT A=1",
                  "ENVIRONMENT_MODIFICATION A=string_append:1", "WORKING_DIRECTORY below", "WORKING_DIRECTORY /absent",
                  "REQUIRED_FILES absent", "DISABLED ON", "TIMEOUT 0", "LABELS l", fmt::format("FIXTURES_SETUP f{}", n),
                  fmt::format("FIXTURES_REQUIRED f{}", random_() % (n + 1) + 80 * (n == 0))}));
    }
  }
  write("CMakeLists.txt", lists);
  use_empty_cache();
  const Outcome built = execute({"sh", "-c", "cmake -S . -B .bare && cmake --build .bare"});
  ASSERT_EQ(built.exit_code, 0) << built;
  const std::string ctest = R"(ctest --test-dir .bare -j4 --output-on-failure --output-junit "$WARPCHECK_REPORT")";
  const Verdicts bare = bare_verdicts(ctest);
  expect_agreement("{cmake: ..}", bare);
  expect_agreement(junit_case(ctest), bare);
}

TEST_F(Agreement, WithPytest) {
  write("tests/conftest.py", R"(import pytest
@pytest.fixture
def sound(): pass
@pytest.fixture
def bad_start(): raise OSError
@pytest.fixture
def bad_end():
    yield
    assert 0
)");
  for (const std::string module : {"test_0", "test_m", "deeper/test_n", "test_skipped", "test_broken"}) {
    std::string text = "import pytest\n";
    if (module == "test_skipped") text += "pytest.importorskip('absent')\n";
    if (module == "test_broken") text += "import absent\n";
    for (int n = 0; n < 25; ++n) {
      const std::string mark =
          one_of({"", "", "", "skip", "xfail", "xfail(strict=True)", "xfail(run=False)", "xfail(raises=OSError)",
                  "flaky(reruns=1)", R"(parametrize('p', ['a b', 'x::y', '\xe9\n', 1.5]))"});
      const bool is_method = random_() % 4 == 0;
      const std::string test =
          fmt::format("{}def test_{}({}{}{}): {}\n", mark.empty() ? "" : "@pytest.mark." + mark + "\n", n,
                      is_method ? "self, " : "", mark.starts_with("para") ? "p, " : "",
                      one_of({"sound", "sound", "sound", "sound", "bad_start", "bad_end"}),
                      one_of({"pass", "pass", "print('ok')", "assert 0", "raise SystemExit", "pytest.skip('no')",
                              "pytest.xfail('no')"}));
      text += is_method ? fmt::format("class Test{}:\n{}\n", n, indent(test, "    ")) : test;
    }
    write("tests/" + module + ".py", text);
  }
  for (const char* flags : {"", "-n 2", "--junit-prefix p -k 'not 1'"}) {
    const std::string pytest = fmt::format(
        R"(/usr/bin/python3 -m pytest tests --continue-on-collection-errors {} --junitxml "$WARPCHECK_REPORT")", flags);
    expect_agreement(junit_case(pytest), bare_verdicts(pytest));
  }
}

}  // namespace
}  // namespace warpcheck::kit
