#include <fmt/format.h>

#include "kit/sandbox.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {
namespace {

using testing::HasSubstr;

// A git repository whose commits have their tags for subjects.
class Bisect : public testing::Test, public Sandbox {
 protected:
  Bisect() {
    use_fake_gpus("9.0", "580.1");
    environment.insert({{"GIT_CONFIG_GLOBAL", outside_ / "gitconfig"}, {"OUTSIDE", outside_.path()}});
    environment["FAKE_STATE"] = outside_.path();
    write_file(outside_ / "gitconfig", "[user]\nname = a\nemail = a@example.invalid\n");
    write(".gitignore", "warpcheck.db*\n");
    shell("git init -q");
  }

  std::string shell(const std::string& script) const {
    const Outcome outcome = execute({"sh", "-ec", script});
    EXPECT_EQ(outcome.exit_code, 0) << script << "\n" << outcome;
    return outcome.output;
  }

  void commit(const std::string& tag, const std::string& file = "notes", const std::string& text = "") const {
    write(file, text.empty() ? tag : text);
    shell(fmt::format("git add -A; git commit -qm {0}; git tag {0}", tag));
  }

  void night(int exit_code, Words flags = {}) const {
    flags.insert(flags.end(), {"--label", "nightly"});
    const Outcome outcome = run(flags);
    EXPECT_EQ(outcome.exit_code, exit_code) << outcome;
  }

  // Returns the finding and the subjects of its commits.
  std::string bisect(Words words) {
    words.insert(words.begin(), {"bisect", "--json"});
    last_ = warpcheck(words);
    const Rows rows = last_.rows();
    if (rows.empty() || rows.back()["kind"] != "verdict") return last_.errors;
    std::string found = rows.back()["finding"];
    for (const auto& one : rows.back()["commits"]) found += " " + one["subject"].get<std::string>();
    return found;
  }

  // The program `check` is the script check.sh.
  void start_with_a_script(const std::string& script = "true") const {
    add_case("check", "program: {command: sh check.sh}");
    commit("good", "check.sh", script);
  }

  const TempFolder outside_;
  Outcome last_;
};

TEST_F(Bisect, AKernelsCommitIsFoundFromTheHistoryAndTheUsersFilesAreLeftAlone) {
  use_fake_gpus("9.0 9.0");
  add_copy_case("copy");
  commit("good");
  night(0);
  add_copy_case("copy", "absent");
  commit("mistake");
  add_copy_case("copy");
  commit("mended");
  add_copy_case("copy", "wrong");
  commit("cause");
  write("notes", "an edit");
  EXPECT_EQ(run().exit_code, 1);
  commit("later");
  night(1);
  write("notes", "another edit");
  const std::string state = "git status --short; find .git warpcheck.db -type f | sort | xargs cksum";
  const std::string before = shell(state);
  environment["GIT_DIR"] = path() / ".git";
  environment["GIT_WORK_TREE"] = path();

  EXPECT_EQ(bisect({"copy"}), "commit cause") << last_;
  EXPECT_EQ(last_.exit_code, 0);
  EXPECT_THAT(last_.rows()[0]["flags"].get<Words>(),
              testing::AllOf(testing::Contains("sm_90"),
                             testing::Contains(testing::AnyOf(fake_uuid(0), fake_uuid(1))).Times(1)));
  EXPECT_EQ(last_.rows()[1]["subject"], "good");
  EXPECT_THAT(last_.rows().back()["evidence"].get<std::string>(), HasSubstr("1 of 8 elements differ"));
  EXPECT_EQ(shell(state), before);
}

TEST_F(Bisect, ABrokenBuildHidesTheAnswerUnlessItIsTheFailureThatIsSought) {
  add_case("unit", "files: [../unit.cu]");
  const std::string kernel = "__global__ void kernel() {}\n";
  commit("good", "unit.cu", kernel);
  night(0);
  commit("slip", "unit.cu", "#error a slip\n");
  commit("mended", "unit.cu", kernel);
  commit("other", "unit.cu", "#error another slip\n");
  commit("cause", "unit.cu", "#error the cause\n");
  commit("moved", "unit.cu", "\n\n#error the cause\n");
  night(1);
  EXPECT_EQ(bisect({"unit"}), "range other cause") << last_;
  EXPECT_EQ(last_.exit_code, 3);
}

TEST_F(Bisect, ACmakeProjectThatNoLongerBuildsIsTracedWithTheCacheInsideItsCheckout) {
  environment["WARPCHECK_CACHE"] = path() / "cache";
  write(".git/info/exclude", "cache\n");
  add_case("ctest", "program: {cmake: ..}");
  write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
project(quick NONE)
enable_testing()
add_custom_target(kernel ALL $ENV{CUDACXX} -arch=sm_90 -c ${CMAKE_SOURCE_DIR}/kernel.cu -o kernel.o)
add_test(NAME sum COMMAND true)
)");
  commit("good", "kernel.cu", "__global__ void kernel() {}\n");
  night(0);
  commit("cause", "kernel.cu", "#error the cause\n");
  night(1);
  // Two tries show both ends, and the rest would only repeat them.
  EXPECT_EQ(bisect({"sum", "--tries", "2"}), "undecided cause") << last_;
  EXPECT_EQ(last_.rows().at(1)["answer"], "pass");
  EXPECT_THAT(last_.rows().back()["evidence"].get<std::string>(),
              HasSubstr((fs::canonical(path()) / "kernel.cu:1").native()));
}

TEST_F(Bisect, IfTheGoodCommitFailsTooItSaysWhatElseChanged) {
  start_with_a_script("test $FAKE_DRIVER = 580.1");
  night(0);
  commit("innocent");
  use_fake_gpus("9.0", "595.2");
  night(1);
  const Outcome outcome = warpcheck({"bisect", "check"});
  EXPECT_EQ(outcome.exit_code, 0);
  EXPECT_THAT(outcome.output, HasSubstr("no commit is to blame"));
  EXPECT_THAT(outcome.output,
              HasSubstr("have changed:\n    driver 580.1 → 595.2\n    kernel_driver 580.1 → 595.2\nTo look"));

  use_fake_gpus("9.0", "580.1");
  EXPECT_EQ(bisect({"check", "--tries", "40"}), "not_reproduced") << last_;
}

TEST_F(Bisect, AMissingFileOfTheUsersClearsNoCommit) {
  write(".git/info/exclude", "data\n");
  write("data", "1\n");
  start_with_a_script("cat data");
  night(0);
  commit("cause", "check.sh", "cat data && echo the sum is wrong && false");
  night(1);
  EXPECT_EQ(bisect({"check"}), "untestable good") << last_;
}

TEST_F(Bisect, ACopyThatPipHasInstalledClearsNoCommit) {
  environment["PYTHONPATH"] = outside_.path();
  write_file(outside_ / "ours-1.dist-info/direct_url.json",
             fmt::format(R"({{"url": "file://{}", "dir_info": {{}}}})", path().native()));
  start_with_a_script("false");
  EXPECT_EQ(bisect({"check", "--good", "good"}), "untestable good") << last_;
  EXPECT_THAT(last_.output, HasSubstr("pip install -e"));
}

TEST_F(Bisect, AMachinesFaultIsNeverBadAndAStoppedBisectionGoesOn) {
  // The fifth start and all after it are killed, until the file `mended` appears.
  const std::string machine = R"(echo >>$OUTSIDE/starts
[ $(wc -l <$OUTSIDE/starts) -lt 5 -o -e $OUTSIDE/mended ] || kill -KILL $$
)";
  start_with_a_script(machine);
  commit("innocent");
  commit("cause", "check.sh", machine + "false");
  write_file(outside_ / "mended", "");
  night(1);
  shell("rm $OUTSIDE/mended $OUTSIDE/starts");
  EXPECT_THAT(bisect({"check", "--good", "good"}), HasSubstr("no verdict even at the good commit"));
  EXPECT_EQ(last_.exit_code, 3);

  write_file(outside_ / "mended", "");
  EXPECT_EQ(bisect({"check", "--good", "good"}), "commit cause") << last_;
  EXPECT_THAT(last_.errors, HasSubstr("Going on from the 3 tries"));
  // The tries of a bisection that has ended are not used again.
  EXPECT_EQ(bisect({"check", "--good", "good", "--tries", "2"}), "undecided innocent") << last_;
  EXPECT_EQ(last_.errors, "");
}

TEST_F(Bisect, AGoodNightThatWasLuckIsLookedBehind) {
  start_with_a_script();
  night(0);
  // Of each nine starts, the first and the last pass. The last makes a result `flaky`.
  commit("cause", "check.sh", "echo >>$OUTSIDE/starts; [ $(($(wc -l <$OUTSIDE/starts) % 9)) -le 1 ]");
  night(0);
  commit("innocent");
  night(1);
  EXPECT_EQ(bisect({"check"}), "commit cause") << last_;
  EXPECT_THAT(last_.errors, HasSubstr("may have passed by luck"));
}

TEST_F(Bisect, ASubmodulesCommitIsFoundInAProjectThatKeepsItsCasesOutOfGit) {
  shell(R"(git init -q library; cd library; echo true >check.sh; git add .; git commit -qm first; cd ..
rm warpcheck.yaml; git submodule -q add ./library library; git submodule -q absorbgitdirs
printf 'cases\nwarpcheck.yaml\n' >>.gitignore)");
  write("part/warpcheck.yaml", "");
  write("part/cases/check.yaml", "program: {command: sh ../library/check.sh}");
  write("part/cases/never.yaml", "program: {command: 'false'}");
  commit("good");
  commit("innocent");
  shell("cd library; echo false >check.sh; git commit -qam second");
  commit("cause");
  EXPECT_EQ(bisect({"*", "--config", "part/warpcheck.yaml", "--good", "good"}), "commit cause") << last_;
  EXPECT_EQ(last_.rows()[0]["case_name"], "check");
}

TEST_F(Bisect, ATestOfPytestImportsEachCommitsOwnCode) {
  environment["PYTHONPATH"] = path() / "src";
  environment["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1";
  add_case("unit",
           R"(program: {command: /usr/bin/python3 -B -m pytest --junitxml "$WARPCHECK_REPORT", reports: junit})");
  write("test_a.py", "import library\ndef test_scale(): assert library.scale == 2\n");
  commit("good", "src/library.py", "scale = 2");
  night(0);
  commit("unreadable", "src/library.py", "scale = ");
  commit("cause", "src/library.py", "scale = 3");
  night(1);
  EXPECT_EQ(bisect({"test_a.py::test_scale", "--tries", "3"}), "undecided unreadable cause") << last_;
}

TEST_F(Bisect, AnotherFailureThatCameAndWentIsPassedOver) {
  start_with_a_script();
  night(0);
  for (int n = 1; n <= 4; ++n) commit(fmt::format("slip{}", n), "check.sh", fmt::format("echo slip; false # {}", n));
  commit("mended", "check.sh", "true");
  commit("cause", "check.sh", "echo the sum is wrong; false");
  night(1);
  EXPECT_EQ(bisect({"check"}), "commit cause");
}

TEST_F(Bisect, TheUsersPathLeadsIntoTheCloneAndTheirPythonEnvironmentStaysAsItIs) {
  write(".git/info/exclude", ".venv\n" + read_file(path() / ".git/info/exclude"));
  shell("python3 -m venv --without-pip .venv; touch $(echo .venv/lib/*/site-packages)/installed.py; mkdir bin");
  environment["PATH"] = (path() / "bin:").native() + std::getenv("PATH");
  write("bin/tool.sh", "true");
  start_with_a_script(".venv/bin/python -c 'import installed' && touch .venv/mark && . tool.sh");
  night(0);
  commit("cause", "bin/tool.sh", "false");
  commit("later");
  night(1);
  fs::remove(path() / ".venv/mark");
  EXPECT_EQ(bisect({"check"}), "commit cause");
  EXPECT_FALSE(fs::exists(path() / ".venv/mark"));
}

TEST_F(Bisect, WhatCannotBeBisectedGetsAClearError) {
  start_with_a_script();
  EXPECT_THAT(bisect({"check"}), HasSubstr("the history has no failure of check"));
  EXPECT_EQ(last_.exit_code, 2);
  write("notes", "new");
  shell("git add notes");
  night(0);
  commit("cause", "check.sh", "false");
  night(1);
  EXPECT_THAT(bisect({"check"}), HasSubstr("uncommitted edits; if they do not matter, add --good "));
  EXPECT_THAT(bisect({"check", "--good", "absent"}), HasSubstr("'absent' (--good) is no commit"));
  EXPECT_THAT(bisect({"check", "--good", "cause", "--bad", "good"}), HasSubstr("is not an ancestor"));
  EXPECT_THAT(bisect({"check", "--good", "good", "--label", "none", "--device", "5"}), HasSubstr("no GPU matches '5'"));
  EXPECT_EQ(last_.exit_code, 3);
  add_case("fixed", fmt::format("program: {{command: sh {}/check.sh}}", fs::canonical(path()).native()));
  EXPECT_THAT(bisect({"fixed", "--good", "good"}), HasSubstr("by its absolute path"));
  shell("git clone -q --depth 1 file://$PWD shallow");
  EXPECT_THAT(bisect({"check", "--config", "shallow/warpcheck.yaml", "--good", "HEAD~"}), HasSubstr("--unshallow"));
  fs::remove_all(path() / ".git");
  EXPECT_THAT(bisect({"check"}), HasSubstr("needs the case to be in a git checkout"));
  environment["PATH"] = outside_.path();
  EXPECT_THAT(bisect({"check"}), HasSubstr("bisect needs git"));
}

}  // namespace
}  // namespace warpcheck::kit
