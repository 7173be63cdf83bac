#include "toolchain/build_cache.hpp"

#include <gmock/gmock.h>

#include "toolchain/compilation.hpp"
#include "toolchain/host_compiler.hpp"

namespace warpcheck {
namespace {

// Each call of preprocessed() is a run of its own, with the real preprocessor as its compiler.
class CachedBuild : public testing::Test {
 protected:
  std::string preprocessed(const std::string& source, const std::function<void()>& meanwhile = [] {}) {
    const std::vector<std::string> words{"g++", "-E", "-P", "-Inear", "-I", "far"};
    BuildCache builds(cache);
    product = builds.find_or_build(
        {digest_of(source), project.path(), include_folders_of(words, default_host_compiler(builds).include_folders),
         source},
        [&] {
          ++compiled;
          Compilation compilation(project.path(), Seconds(60));
          std::vector<std::string> command = words;
          command.insert(command.end(), {compilation.write("in.cpp", source), "-o", compilation.scratch("out")});
          compilation.compile(command);
          meanwhile();
          return compilation.finish({"out"});
        });
    return product.built() ? read_blob(product.files.at("out")) : "failed";
  }

  TempFolder project;
  Cache cache{project / "cache"};
  Product product;
  int compiled = 0;
};

BuildOutput attempt_with_compiler(const std::string& script, Seconds timeout = Seconds(60)) {
  Compilation compilation("/", timeout);
  compilation.run({"sh", "-c", script});
  return compilation.finish({});
}

TEST_F(CachedBuild, IsNotKeptIfTheAssemblerReadsAFile) {
  write_file(project / "near/table.h", R"(asm(".incbin \"table.bin\"");)");
  for (const char* source : {"#include <table.h>", R"(asm(".include \"macros.s\"");)"}) {
    compiled = 0;
    EXPECT_EQ(preprocessed(source), preprocessed(source));
    EXPECT_EQ(compiled, 2) << source;
  }
}

TEST(CompilerLog, WhatTheSourceSaysIsNeitherAFaultOfTheMachineNorACrash) {
  for (const std::string line :
       {"a.cu:1:2: error: #error cuDNN: not found", "a.cu(1): error: static assertion failed with File too large",
        "a.cu:1:2: error: #error internal error", "  puts(Segmentation fault)"}) {
    const BuildOutput made = attempt_with_compiler("echo '" + line + "'; exit 1");
    EXPECT_EQ(made.failure, Cause::build) << line;
    EXPECT_FALSE(made.compiler_crashed) << line;
  }
  EXPECT_THROW(
      attempt_with_compiler("echo 'include/crt/host_config.h:1:2: error: #error -- unsupported GNU version!'; exit 1"),
      HostError);
}

TEST_F(CachedBuild, SeesACasesOwnHeaderHideOneOfTheSystem) {
  const std::string source = "#include <iso646.h>\n#include <cassert>\nWHOSE";
  EXPECT_THAT(preprocessed(source), testing::EndsWith("WHOSE\n"));
  write_file(project / "near/iso646.h", "#define WHOSE mine\n");
  EXPECT_THAT(preprocessed(source), testing::EndsWith("mine\n"));
}

}  // namespace

TEST_F(CachedBuild, HappensAgainOnlyWhenAHeaderChanges) {
  write_file(project / "far/a b.h", "one\n");
  EXPECT_EQ(preprocessed("#include <a b.h>"), "one\n");
  EXPECT_EQ(preprocessed("#include <a b.h>"), "one\n");
  EXPECT_EQ(compiled, 1);
  const auto before = fs::last_write_time(project / "far/a b.h");
  write_file(project / "far/a b.h", "two\n");
  fs::last_write_time(project / "far/a b.h", before);
  EXPECT_EQ(preprocessed("#include <a b.h>"), "two\n");
  write_file(project / "far/a b.h", "one\n");
  EXPECT_EQ(preprocessed("#include <a b.h>"), "one\n");
  EXPECT_EQ(compiled, 2);
}

TEST_F(CachedBuild, SeesANewHeaderThatHidesAnother) {
  write_file(project / "far/sub/x.h", "far\n");
  EXPECT_EQ(preprocessed("#include <sub/x.h>"), "far\n");
  write_file(project / "near/sub/x.h", "near\n");
  EXPECT_EQ(preprocessed("#include <sub/x.h>"), "near\n");
}

TEST_F(CachedBuild, SeesANewHeaderBesideTheOneThatIncludesIt) {
  write_file(project / "near/lib/outer.h", "#include \"inner.h\"\n");
  write_file(project / "far/inner.h", "far\n");
  EXPECT_EQ(preprocessed("#include <lib/outer.h>"), "far\n");
  write_file(project / "near/lib/inner.h", "beside\n");
  EXPECT_EQ(preprocessed("#include <lib/outer.h>"), "beside\n");
}

TEST_F(CachedBuild, SeesAHeaderThatWasOnlyAskedAbout) {
  const std::string source = "#if __has_include(<x.h>)\nyes\n#else\nno\n#endif\n";
  EXPECT_EQ(preprocessed(source), "no\n");
  write_file(project / "far/x.h", "");
  EXPECT_EQ(preprocessed(source), "yes\n");
}

TEST_F(CachedBuild, SeesAHeaderThatALibraryAskedAbout) {
  write_file(project / "library/outer.h", "#if __has_include(<x.h>)\nyes\n#else\nno\n#endif\n");
  const std::string source = "#include \"" + (project / "library/outer.h").string() + "\"";
  EXPECT_EQ(preprocessed(source), "no\n");
  write_file(project / "far/x.h", "");
  EXPECT_EQ(preprocessed(source), "yes\n");
}

TEST_F(CachedBuild, ForgetsAFailureForWantOfAHeader) {
  EXPECT_EQ(preprocessed("#include <x.h>"), "failed");
  write_file(project / "far/x.h", "found\n");
  EXPECT_EQ(preprocessed("#include <x.h>"), "found\n");
}

TEST_F(CachedBuild, IsNotKeptIfAHeaderChangedMeanwhile) {
  write_file(project / "far/x.h", "old\n");
  EXPECT_EQ(preprocessed("#include <x.h>", [&] { write_file(project / "far/x.h", "new\n"); }), "old\n");
  EXPECT_EQ(preprocessed("#include <x.h>"), "new\n");
}

TEST_F(CachedBuild, HappensAgainIfItsFileIsDamaged) {
  EXPECT_EQ(preprocessed("text"), "text\n");
  write_file(product.files.at("out").path, "te");
  EXPECT_EQ(preprocessed("text"), "text\n");
  EXPECT_EQ(preprocessed("text"), "text\n");
  EXPECT_EQ(compiled, 2);
}

TEST(Compilation, ACrashIsAResultAndAHangIsOneThatIsNotKept) {
  const BuildOutput crash = attempt_with_compiler("exit 139");
  EXPECT_EQ(crash.failure, Cause::build);
  EXPECT_TRUE(crash.inputs);
  const BuildOutput hang = attempt_with_compiler("sleep 1000", Seconds(0.1));
  EXPECT_EQ(hang.failure, Cause::build);
  EXPECT_THAT(hang.log, testing::HasSubstr("did not finish"));
  EXPECT_FALSE(hang.inputs);
}

TEST(Compilation, AFaultOfTheMachineIsNoResult) {
  EXPECT_THROW(attempt_with_compiler("echo 'x.ii: No space left on device'; exit 1"), HostError);
  EXPECT_THROW(attempt_with_compiler("kill -KILL $$"), HostError);
  EXPECT_THROW(attempt_with_compiler("echo Compilation terminated.; exit 4"), HostError);
}

TEST(Compilation, QuotedSourceDoesNotBlameTheMachine) {
  EXPECT_EQ(attempt_with_compiler(R"(echo 'a.cu(1): error'; echo '  puts("key: not found")'; exit 1)").failure,
            Cause::build);
}

TEST(Compilation, LogsPointIntoTheYaml) {
  EXPECT_EQ(point_at_yaml("inline.cu(2): error\ninline.cu:3:9: note", "inline.cu", {"a.yaml", 10, 3}),
            "a.yaml:11: error\na.yaml:12: note");
}

}  // namespace warpcheck
