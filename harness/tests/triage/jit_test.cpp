#include "run/program/projects.hpp"

namespace warpcheck::kit {
namespace {

using testing::Contains;
using testing::HasSubstr;

// The stand-in for Triton brings the bad toolkit's ptxas.
class Jit : public CmakeProjects {
 protected:
  Jit() {
    for (const std::string tool : {"nvcc", "ptxas"}) {
      write("bad/" + tool, fmt::format("#!/bin/sh\nexec {} \"$@\"\n",
                                       shell_command({packages_ / "miscompile", toolkit_folder() / "bin" / tool})));
      fs::permissions(path() / "bad" / tool, fs::perms::owner_all);
    }
    configure(fmt::format("toolkits: [{{name: good, path: {}}}, {{name: bad, path: ./bad}}]\nknown: known.yaml",
                          nlohmann::json(toolkit_folder()).dump()));
    write("known.yaml", "");
    environment.insert({{"PYTHONPATH", packages_},
                        {"OWN_PTXAS", path() / "bad/ptxas"},
                        {"MISCOMPILED", "copy"},
                        {"PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1"},
                        {"PYTHONDONTWRITEBYTECODE", "1"}});
    environment["WARPCHECK_TOOLKITS"] = path() / "none";
    environment["WARPCHECK_SANITIZER"] = "missing";
    write("t.py", R"(from triton.compiler.compiler import CompiledKernel
from triton.runtime.driver import Tensor
from cupy.cuda import compiler
def test_idle(): pass
def test_copies():
    assert compiler.extension.Module is object
    kernels = {name: CompiledKernel(name) for name in ["a", "b", "copy", "slow", "z"]}
    for name in ["slow", "copy"]:
        out = Tensor(0)
        kernels[name](out, Tensor(7))
        assert out.tolist() == [7] * 32
)");
  }

  void add_suite(std::string_view jit, std::string_view more = "") const {
    add_case("u", fmt::format("program: {{command: /usr/bin/python3 -m pytest -p no:cacheprovider t.py, data: "
                              "[../t.py], reports: junit, jit: {}}}\n{}",
                              jit, more));
  }

  // Returns the verdicts of a test by toolkit.
  static Verdicts lanes_of(const Outcome& outcome, std::string_view test) {
    Verdicts verdicts;
    for (const auto& row : outcome.rows()) {
      if (row["test"] == test) verdicts[row["toolkit"].is_null() ? "" : row["toolkit"]] = verdict_of(row);
    }
    return verdicts;
  }

  nlohmann::json triage(Words arguments) {
    arguments.insert(arguments.begin(), {"triage", "--json"});
    last_ = warpcheck(arguments);
    EXPECT_FALSE(last_.rows().empty()) << last_;
    return last_.rows().at(last_.rows().size() - 1);
  }

  const fs::path packages_ = source_folder() / "harness/tests/fixtures/jit";
  Outcome last_;
};

TEST_F(Jit, EachToolkitHasItsVerdictsAndItsOwnExcuses) {
  add_suite("true");
  const Outcome outcome = run();
  EXPECT_EQ(lanes_of(outcome, "t.test_copies"),
            (Verdicts{{"", "fail/mismatch"}, {"bad", "fail/mismatch"}, {"good", "pass"}}))
      << outcome;
  EXPECT_EQ(lanes_of(outcome, "t.test_idle"), (Verdicts{{"", "pass"}, {"bad", "pass"}, {"good", "pass"}}));
  EXPECT_THAT(warpcheck({"export"}).output, HasSubstr(R"("ptxas":"99.1.5")"));
  EXPECT_THAT(warpcheck({"blame", "u::t.test_copies"}).output,
              testing::AllOf(HasSubstr("fails with toolkit 99.1.5"), HasSubstr("fails as it is installed")));
  EXPECT_THAT(warpcheck({"run"}).output, HasSubstr("toolkit bad, and as installed"));

  const auto verdict = triage({"u::t.test_copies", "--toolkit", "bad"});
  EXPECT_THAT(verdict["summary"].get<std::string>(),
              testing::MatchesRegex("ptxas optimiser, in copy: .* good, 99.1.5 bad"))
      << last_;
  add_suite("true", verdict["known"].get<std::string>());
  EXPECT_EQ(lanes_of(run(), "t.test_copies"),
            (Verdicts{{"", "fail/mismatch"}, {"bad", "xfail/mismatch"}, {"good", "pass"}}));

  add_suite("true", "known: [{toolkit: none, test: t.test_copies, why: its own}]");
  EXPECT_EQ(lanes_of(run(), "t.test_copies"),
            (Verdicts{{"", "xfail/mismatch"}, {"bad", "fail/mismatch"}, {"good", "pass"}}));
  const Outcome accepted = warpcheck({"accept", "--why", "reported"});
  ASSERT_EQ(accepted.exit_code, 0) << accepted;
  EXPECT_EQ(run().exit_code, 0);
}

TEST_F(Jit, AToolkitThatMadeNoCodeHasCheckedNothing) {
  add_suite("true");
  const std::string tests = read_file(path() / "t.py");
  write("t.py", "def test_idle(): pass\n");
  const Outcome idle = run({"--toolkit", "good"});
  EXPECT_EQ(lanes_of(idle, "t.test_idle"), (Verdicts{{"", "pass"}, {"good", "skip/requires"}})) << idle;
  EXPECT_EQ(idle.exit_code, 3);

  write("t.py", tests + R"(def test_cupy():
    try: compiler._compile_module_with_cache("")
    except Exception: pass
def test_both():
    test_cupy()
    test_copies()
)");
  EXPECT_EQ(lanes_of(run({"--toolkit", "bad"}), "t.test_both")["bad"], "fail/mismatch");
  environment["LATER_PTXAS"] = toolkit_folder() / "bin/ptxas";
  const Outcome passed_over = run({"--toolkit", "bad"});
  for (const char* test : {"t.test_copies", "t.test_cupy"})
    EXPECT_EQ(lanes_of(passed_over, test), (Verdicts{{"", "pass"}, {"bad", "skip/requires"}})) << passed_over;
  EXPECT_THAT(passed_over.output, HasSubstr("in place of 99.1.5"));
  EXPECT_THAT(passed_over.output, HasSubstr("this CuPy is for CUDA 11"));
}

TEST_F(Jit, WithoutTheKeyTriageNamesTheKernelAndReproCapturesIt) {
  add_suite("false");
  const auto verdict = triage({"u::t.test_copies"});
  EXPECT_EQ(verdict["culprit"], "ptxas_optimiser") << last_;
  EXPECT_EQ(verdict["kernels"], Words{"copy"});
  EXPECT_THAT(verdict["known"].get<std::string>(), HasSubstr("toolkit: \"none\""));

  const Outcome written = warpcheck({"repro", "u::t.test_copies", "-o", "out", "--json"});
  ASSERT_EQ(written.exit_code, 0) << written;
  EXPECT_THAT(written.rows().at(0)["files"].get<Words>(), Contains("repro.cu"));
  EXPECT_EQ(run({"out/case/kernel.yaml"}).verdicts({"toolkit"}),
            (Verdicts{{"bad", "fail/mismatch"}, {"good", "pass"}}));

  environment["MISCOMPILED"] = "none";
  write("t.py", read_file(path() / "t.py") + "    assert False");
  const Outcome refused = warpcheck({"repro", "u::t.test_copies", "-o", "other"});
  EXPECT_EQ(refused.exit_code, 2);
  EXPECT_THAT(refused.errors, HasSubstr("no compiler here gets it right"));
  EXPECT_FALSE(fs::exists(path() / "other"));
}

TEST_F(Jit, TriageNamesAProjectsSourceFileAndLeavesItsBuildAsItWas) {
  for (const std::string name : {"a", "b"}) write(name + ".cu", "__global__ void k() {}\n");
  // The test stands for a miscompile of b.cu: it is right only if that file's code says that it is not optimised.
  write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.22)
project(quick NONE)
enable_testing()
foreach(name a b)
  add_custom_target(${name} ALL $ENV{CUDACXX} -arch=sm_90 --no-compress -c ${CMAKE_SOURCE_DIR}/${name}.cu -o ${name}.o)
endforeach()
add_test(NAME t COMMAND grep -q -e "-O 0" b.o)
)");
  add_case("ctest", "program: {cmake: {source: ..}}");
  configure("archs: [sm_90]");
  const auto verdict = triage({"ctest::t"});
  EXPECT_EQ(verdict["culprit"], "ptxas_optimiser") << last_;
  EXPECT_EQ(verdict["files"], Words{path() / "b.cu"}) << last_;
  EXPECT_EQ(run().verdicts(), (Verdicts{{"ctest::t", "fail/mismatch"}}));
}

}  // namespace
}  // namespace warpcheck::kit
