#include "kit/sandbox.hpp"
#include "support/text.hpp"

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
    EXPECT_FALSE(fs::is_empty(prefix / "share/warpcheck/results-schema"));
    EXPECT_THAT(box.execute({prefix / "bin/warpcheck-install"}).errors,
                testing::StartsWith("usage: warpcheck-install"));
    box.use_fake_gpus("9.0");
    box.add_copy_case("mine");
    EXPECT_EQ(box.execute({prefix / "bin/warpcheck", "run", "--json"}).verdicts(), (Verdicts{{"mine", "pass"}}));
  }

  Sandbox box;
};

TEST_F(Package, TheDebRunsACaseAndNeedsOnlyTheRuntimes) {
  const fs::path deb = pack("DEB", ".deb");
  must({"dpkg-deb", "--extract", deb, "root"});
  expect_to_work(box / "root/usr");
#if defined(NDEBUG) && !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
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
