#include <csignal>

#include "run/program/projects.hpp"

namespace warpcheck::kit {
namespace {

using testing::Contains;
using testing::IsSupersetOf;
using testing::Key;
using testing::Not;
using Versions = std::map<std::string, std::string>;

class LoadedPackages : public CmakeProjects {
 protected:
  LoadedPackages() { environment["PYTHONPATH"] = site_; }

  void install(const std::string& distribution, const std::string& file, std::string_view contents = "") const {
    write_file(site_ / file, contents);
    write_file(site_ / (distribution + ".dist-info") / "RECORD", file + ",,\n");
  }

  void compile_library(const fs::path& file, std::string_view source) const {
    write_file(elsewhere_ / "library.c", source);
    make_folders(file.parent_path());
    const Outcome compiled = execute({"gcc", "-shared", "-fPIC", elsewhere_ / "library.c", "-o", file});
    ASSERT_EQ(compiled.exit_code, 0) << compiled;
  }

  void add_pytest(std::string_view tests, std::string_view flags = "") const {
    write("test_a.py", fmt::format("import ctypes, importlib.util, os, time\n{}", tests));
    add_case("t", fmt::format("program: {{command: /usr/bin/python3 -m pytest {}, reports: junit}}", flags));
  }

  // Returns those of the latest run's only suite and toolkit. A run that has just begun has none.
  Versions packages() const {
    const auto stored = warpcheck({"export"}).rows().back().at("packages");
    return stored.empty() ? Versions() : stored.front().front().get<Versions>();
  }

  const fs::path site_ = elsewhere_ / "site";
};

TEST_F(LoadedPackages, AreThoseThatPytestImportsOrTriesTo) {
  install("Early_Bird-1.0+cu13", "worm/__init__.py");
  install("lazy-2", "lazy.py");
  install("broken-3", "broken.py", "assert False");
  install("fatal-4", "fatal.py", "import os; os.abort()");
  install("shared_a-5", "shared/a/__init__.py");
  install("shared_b-6", "shared/b/__init__.py");
  install("probed-7", "probed.py");
  install("only_a_library-8", "vendor/lib/libcublas.so.12");
  compile_library(site_ / "vendor/lib/libcublas.so.12",
                  "int cublasGetProperty(int n, int* value) { *value = 12 - n; return 0; }");
  write("test_b.py", "import broken");
  const std::string tests = fmt::format(R"(import worm, shared.a
def test_lazy(): import lazy
def test_probe(): assert importlib.util.find_spec("probed")
def test_fatal(): import fatal
def test_library(): ctypes.CDLL("{}/vendor/lib/libcublas.so.12")
)",
                                        site_.native());
  for (const char* flags : {"", "-n 2"}) {
    add_pytest(tests, flags);
    EXPECT_EQ(run().verdicts().at("t::test_a.test_library"), "pass");
    const Versions found = packages();
    EXPECT_THAT(found, IsSupersetOf(Versions{{"early-bird", "1.0+cu13"},
                                             {"lazy", "2"},
                                             {"broken", "3"},
                                             {"fatal", "4"},
                                             {"shared-a", "5"},
                                             {"only-a-library", "8"},
                                             {"libcublas", "12.11.10"}}));
    for (const char* name : {"python", "pytest"}) EXPECT_THAT(found, Contains(Key(name)));
    for (const char* name : {"shared-b", "probed", "host compiler"}) EXPECT_THAT(found, Not(Contains(Key(name))));
  }
}

TEST_F(LoadedPackages, LeaveOutTheProjectItself) {
  for (const std::string name : {"named", "edited", "built", "conda"}) install(name + "-1", name + ".py");
  write("pyproject.toml", "[project]\nversion = '1'\nname = 'Named'\n[[tool.index]]\nname = 'conda'\n");
  write_file(site_ / "edited-1.dist-info/direct_url.json", R"({"dir_info": {"editable": true}, "url": "file:///x"})");
  write_file(site_ / "built-1.dist-info/direct_url.json", R"({"url": "file://)" + path().native() + R"(/a.whl"})");
  write_file(site_ / "conda-1.dist-info/direct_url.json", R"({"dir_info": {}, "url": "file:///feedstock/work"})");
  // pytest gives up before it has configured its plugins.
  write("conftest.py", "import named, edited, built, conda\nassert False");
  add_pytest("");
  EXPECT_EQ(run().exit_code, 1);
  const Versions found = packages();
  EXPECT_THAT(found, Contains(Key("conda")));
  for (const char* name : {"named", "edited", "built"}) EXPECT_THAT(found, Not(Contains(Key(name))));
}

TEST_F(LoadedPackages, OutliveAStopAndAreJoinedOnResuming) {
  install("first-1", "first.py");
  install("both-1", "both.py");
  add_pytest(R"(import both
def test_1(): import first
def test_2():
    open("waits", "w").close()
    while os.path.exists("hold"): time.sleep(0.01)
)");
  for (const int signal : {SIGTERM, SIGKILL}) {
    write("hold", "");
    Child stopped(command({"run", "--json", "--run-id", std::to_string(signal)}), {});
    ASSERT_TRUE(eventually([&] { return fs::exists(path() / "waits") && packages().contains("first"); }));
    kill(stopped.pid(), signal);
    ASSERT_TRUE(eventually([&] { return stopped.has_exited(); }));
    for (const char* file : {"hold", "waits"}) fs::remove(path() / file);

    fs::rename(site_ / "both-1.dist-info", site_ / "both-2.dist-info");
    EXPECT_EQ(run({"--resume", std::to_string(signal)}).exit_code, 0);
    EXPECT_THAT(packages(), IsSupersetOf(Versions{{"first", "1"}, {"both", "1, 2"}}));
    fs::rename(site_ / "both-2.dist-info", site_ / "both-1.dist-info");
    fs::remove(path() / "waits");
  }
}

TEST_F(LoadedPackages, AreBoundedWhateverATestWrites) {
  write("flood.sh", R"(note() { sed 's/^/[warpcheck][CUDA][I] /' >> "$CUDA_LOG_FILE"; }
printf '%s\n' 'package home /root' "package long `seq -s . 99`" 'library /absent/libcufft.so.11.2.3' | note
seq -f 'package many %g' 9 | note
seq -f 'package p%g 1' 5000 | note)");
  add_case("t", "program: {command: sh flood.sh}");
  EXPECT_EQ(run().exit_code, 0);
  const Versions found = packages();
  EXPECT_LE(found.size(), 1000U);
  EXPECT_EQ(found.at("many"), "1, 2, 3, 4");
  for (const char* name : {"home", "long", "libcufft"}) EXPECT_FALSE(found.contains(name)) << name;
}

TEST_F(LoadedPackages, OfAProjectAreItsLibrariesAndItsOwnCompilersAlsoInABundle) {
  compile_library(site_ / "libcufft.so.11.2.3.4", "");
  fs::create_symlink("libcufft.so.11.2.3.4", site_ / "libcufft.so.11");
  compile_library(site_ / "libnvrtc.so.12",
                  R"(const char* banner = "Cuda compilation tools, release 12.8, V12.8.93";)");
  compile_library(site_ / "libnccl.so.2", "int ncclGetVersion(int* version) { *version = 22809; return 0; }");
  write("other.s", R"(.ident "Ubuntu clang version 3.2.1")");
  write("loads.py", fmt::format(R"(import ctypes, os, sys
ctypes.CDLL("{0}/" + sys.argv[1])
ctypes.CDLL("libcuda.so.1").cuInit(0)
ctypes.CDLL("{0}/" + sys.argv[2]) if sys.argv[2:] else os.abort()
)",
                                site_.native()));
  write_project(R"(add_custom_target(other ALL as ${CMAKE_SOURCE_DIR}/other.s -o other.o)
add_test(NAME late COMMAND /usr/bin/python3 ${CMAKE_SOURCE_DIR}/loads.py libcufft.so.11 libnvrtc.so.12)
add_test(NAME crashes COMMAND /usr/bin/python3 ${CMAKE_SOURCE_DIR}/loads.py libnccl.so.2))");
  const Versions expected{
      {"host compiler", "clang 3.2.1, gcc " + std::string(trim(execute({"gcc", "-dumpfullversion"}).output))},
      {"libcufft", "11.2.3.4"},
      {"libnccl", "2.28.9"},
      {"libnvrtc", "12.8.93"}};
  const Outcome built = warpcheck({"build", "--arch", "sm_90", "--bundle", elsewhere_ / "bundle"});
  ASSERT_EQ(built.exit_code, 0) << built;
  for (const Words& flags : {Words{"--arch", "sm_90"}, Words{"--bundle", elsewhere_ / "bundle"}}) {
    EXPECT_EQ(run(flags).verdicts(), (Verdicts{{"ctest::late", "pass"}, {"ctest::crashes", "fail/crash"}}));
    EXPECT_EQ(packages(), expected);
  }
}

TEST_F(LoadedPackages, NameTheCompilerThatFailedToBuildAProgram) {
  add_case("t", "source: '#error no'\nprogram: {}");
  EXPECT_EQ(run().verdicts(), (Verdicts{{"t", "fail/build"}}));
  EXPECT_EQ(packages(),
            (Versions{{"host compiler", "gcc " + std::string(trim(execute({"gcc", "-dumpfullversion"}).output))}}));
}

}  // namespace
}  // namespace warpcheck::kit
