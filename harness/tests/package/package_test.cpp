#include <re2/re2.h>

#include "kit/sandbox.hpp"
#include "support/compression.hpp"
#include "support/text.hpp"
#include "support/version.hpp"
#include "toolchain/executable.hpp"

namespace warpcheck::kit {
namespace {

using testing::HasSubstr;

class Package : public testing::Test {
 protected:
  std::string must(const Words& words) const {
    const Outcome outcome = box.execute(words);
    EXPECT_EQ(outcome.exit_code, 0) << shell_command(words) << ": " << outcome;
    return outcome.output;
  }

  fs::path pack(const std::string& generator, const std::string& extension) const {
    must({"cpack", "--config", build_folder() / "CPackConfig.cmake", "-G", generator, "-B", box / "packages"});
    for (const auto& entry : fs::directory_iterator(box / "packages")) {
      if (entry.path().extension() == extension) return entry.path();
    }
    return {};
  }

  void expect_to_work(const fs::path& prefix) {
    EXPECT_THAT(must({prefix / "bin/warpcheck", "list", prefix / "share/warpcheck/cases", "--tag", "smoke"}),
                HasSubstr("/"));
    const TempFolder no_project;
    EXPECT_THAT(must({"env", "-C", no_project.path(), prefix / "bin/warpcheck", "list", "toolkit-bugs"}),
                HasSubstr("toolkit-bugs/magnitude-high-word"));
    EXPECT_EQ(box.execute({"env", "-C", no_project.path(), prefix / "bin/warpcheck", "run"}).exit_code, 2);
    EXPECT_EQ(box.execute({prefix / "bin/warpcheck", "list", "toolkit-bugs"}).exit_code, 2);
    EXPECT_FALSE(fs::is_empty(prefix / "share/warpcheck/results-schema"));
    for (const char* linked : {"cases/hardware", "results-schema/README.md"})
      EXPECT_TRUE(fs::exists(prefix / "share/doc/warpcheck" / linked)) << linked;
    EXPECT_THAT(box.execute({prefix / "bin/warpcheck-install"}).errors,
                testing::StartsWith("usage: warpcheck-install"));
    box.use_fake_gpus("9.0");
    box.add_copy_case("mine");
    EXPECT_EQ(box.execute({prefix / "bin/warpcheck", "run", "--json"}).verdicts(), (Verdicts{{"mine", "pass"}}));
    must({prefix / "share/warpcheck/ci/nightly", "warpcheck.yaml", "night"});
    EXPECT_THAT(read_file(prefix / "share/doc/warpcheck/THIRD-PARTY.md"), HasSubstr("SQLite"));
  }

  // Returns the symbol versions that the file needs and that RHEL 8 lacks.
  Words too_new_for_rhel_8(const fs::path& file) const {
    static const std::map<std::string, std::string> newest{
        {"GLIBC", "2.28"}, {"GLIBCXX", "3.4.25"}, {"CXXABI", "1.3.11"}, {"GCC", "7.0.0"}};
    static const RE2 need(R"(Name: (\w+?)_([\d.]+) +Flags)");
    const std::string listing = must({"readelf", "--version-info", "--wide", file});
    re2::StringPiece rest(listing);
    Words lacking;
    for (std::string library, version; RE2::FindAndConsume(&rest, need, &library, &version);) {
      if (VersionLess()(newest.at(library), version)) lacking.push_back(library.append("_").append(version));
    }
    return lacking;
  }

  static fs::path sysroot() {
#ifdef WARPCHECK_SYSROOT
    return WARPCHECK_SYSROOT;
#else
    return {};
#endif
  }

  Sandbox box;
};

TEST_F(Package, TheDebRunsACaseAndNeedsOnlyTheRuntimes) {
  const fs::path deb = pack("DEB", ".deb");
  must({"dpkg-deb", "--extract", deb, "root"});
  expect_to_work(box / "root/usr");
#ifdef WARPCHECK_RELEASE
  for (const auto& needed : split(must({"dpkg-deb", "--field", deb, "Depends"}), ',')) {
    EXPECT_THAT(std::string(trim(needed)), testing::MatchesRegex("(libc6|libgcc-s1|libstdc\\+\\+6) .*"));
  }
#endif
}

TEST_F(Package, TheArchiveRunsACaseWhereverItIsUnpacked) {
  make_folders(box / "any where");
  must({"tar", "-xf", pack("TGZ", ".gz"), "--strip-components=1", "-C", "any where"});
  expect_to_work(box / "any where");
}

TEST_F(Package, TheProgramStartsOnTheGlibcOfRhel8) {
  if (sysroot().empty()) GTEST_SKIP() << "this build is for this machine alone";
  EXPECT_THAT(too_new_for_rhel_8(build_folder() / "package_tests"), testing::Contains("GLIBC_2.34"));
  EXPECT_THAT(too_new_for_rhel_8(build_folder() / "warpcheck"), testing::IsEmpty());
  const std::string libraries = (sysroot() / "lib64").string() + ":" + (sysroot() / "../lib").string();
  EXPECT_THAT(must({sysroot() / "lib64/ld-2.28.so", "--library-path", libraries, build_folder() / "warpcheck", "list",
                    source_folder() / "cases", "--tag", "smoke"}),
              HasSubstr("/"));
}

TEST_F(Package, ABundleFromThePortableCompilerNeedsNoMoreThanRhel8) {
  if (sysroot().empty()) GTEST_SKIP() << "the portable compiler is not installed";
  box.environment["PATH"] = (sysroot().parent_path() / "bin").string() + ":" + std::getenv("PATH");
  box.add_case("kernel", R"(source: '__global__ void k(float* y) { y[0] = expf(0); }'
buffers: {y: {type: float, count: 1}}
expect: {y: {expr: 'std::vector<float>(1, std::exp(i)).at(0)'}}
launch: {kernel: k, block: 1, args: [y]})");
  box.add_case("program", "source: '#include <thread>\n\n  int main() { std::thread([] {}).join(); }'\nprogram: {}");
  must({build_folder() / "warpcheck", "build", "--arch=sm_90", "--device=cpu", "--bundle=bundle"});
  int host_files = 0;
  for (const auto& entry : fs::directory_iterator(box / "bundle/objects")) {
    box.write("object", decompressed(read_file(entry.path()), 1 << 28).value_or(""));
    if (!is_host_binary(box / "object")) continue;
    ++host_files;
    EXPECT_THAT(too_new_for_rhel_8("object"), testing::IsEmpty());
  }
  EXPECT_EQ(host_files, 4) << "the reference, the kernel for the CPU, the program, and libgcc_s";
  EXPECT_EQ(box.run({"--bundle", "bundle", "--device", "cpu", "kernel"}).verdicts({"device"}).at("cpu"), "pass");
}

TEST_F(Package, AProjectRegistersItsCasesWithCTest) {
  must({"cmake", "--install", build_folder(), "--prefix", box / "installed"});
  box.use_fake_gpus("9.0");
  box.add_copy_case("good");
  box.add_copy_case("deep/bad", "wrong");
  box.write("CMakeLists.txt", R"(cmake_minimum_required(VERSION 3.25)
project(mine NONE)
enable_testing()
find_package(warpcheck REQUIRED)
warpcheck_add_cases(cases)
warpcheck_add_cases(cases EACH CONFIG warpcheck.yaml ARGS --label ctest)
)");
  must({"cmake", "-B", "build", "-G", "Ninja", "-DCMAKE_PREFIX_PATH=" + (box / "installed").string()});
  const auto tested = box.execute({"ctest", "--test-dir", "build", "-L", "warpcheck"});
  EXPECT_NE(tested.exit_code, 0);
  EXPECT_THAT(tested.output, testing::ContainsRegex("warpcheck/cases \\.+\\*+Failed"));
  EXPECT_THAT(tested.output, testing::ContainsRegex("warpcheck/cases/deep/bad \\.+\\*+Failed"));
  EXPECT_THAT(tested.output, testing::ContainsRegex("warpcheck/cases/good \\.+ +Passed"));
  EXPECT_FALSE(fs::exists(box / "warpcheck.db"));
}

TEST_F(Package, ABundleOfTheFirstReleaseStillRuns) {
  box.use_fake_gpus("9.0");
  box.use_empty_cache();
  const auto outcome = box.run({"--bundle", source_folder() / "harness/tests/fixtures/bundle-1.0"});
  EXPECT_EQ(outcome.verdicts({"case_name", "toolkit", "arch"}),
            (Verdicts{{"copy[kernel=copy] 13.0 sm_90", "pass"},
                      {"copy[kernel=copy] 13.0 compute_80", "pass"},
                      {"copy[kernel=wrong] 13.0 sm_90", "fail/mismatch"},
                      {"copy[kernel=wrong] 13.0 compute_80", "fail/mismatch"}}))
      << outcome;
}

TEST_F(Package, ABundleOfTheSecondReleaseStillRuns) {
  box.use_fake_gpus("9.0");
  box.use_empty_cache();
  const Outcome outcome =
      box.run({"--bundle", source_folder() / "harness/tests/fixtures/bundle-1.1", "--arch", "sm_90"});
  EXPECT_EQ(outcome.verdicts(),
            (Verdicts{{"branch", "pass"}, {"copy[kernel=copy]", "pass"}, {"copy[kernel=wrong]", "fail/mismatch"}}))
      << outcome;
}

TEST_F(Package, ACmakeBundleOfTheSecondReleaseRunsThroughTheHostsCtest) {
  box.use_fake_gpus("9.0");
  box.use_empty_cache();
  const Outcome outcome = box.run({"--bundle", source_folder() / "harness/tests/fixtures/bundle-1.1-cmake"});
  EXPECT_EQ(outcome.verdicts({"test"}), (Verdicts{{"reads", "pass"},
                                                  {"fails", "fail/mismatch"},
                                                  {"variables", "pass"},
                                                  {"late", "fail/timeout"},
                                                  {"uses", "pass"},
                                                  {"makes", "pass"}}))
      << outcome;
}

TEST_F(Package, BashCompletesCommandsOptionsAndCases) {
  box.add_copy_case("topic/one");
  box.add_copy_case("other");
  const auto complete = [&](const Words& typed) {
    Words words{"bash", "-c", R"(source "$0"; COMP_WORDS=("$@") COMP_CWORD=$(($# - 1))
                                 _warpcheck "$1" "${@: -1}" "${@: -2:1}"; echo "${COMPREPLY[*]}")",
                source_folder() / "cmake/completion.bash", build_folder() / "warpcheck"};
    words.insert(words.end(), typed.begin(), typed.end());
    return std::string(trim(must(words)));
  };
  EXPECT_EQ(complete({"doc"}), "doctor");
  EXPECT_EQ(complete({"--vers"}), "--version");
  EXPECT_EQ(complete({"run", "--resu"}), "--resume");
  EXPECT_EQ(complete({"run", "top"}), "topic/one");
  EXPECT_EQ(complete({"run", "--junit", "top"}), "");
}

}  // namespace
}  // namespace warpcheck::kit
