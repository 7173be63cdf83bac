#include "kit/sandbox.hpp"
#include "support/compression.hpp"
#include "support/processor.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

class Bundle : public testing::Test {
 protected:
  Bundle() {
    builder.configure("known: [{case: excused, why: planted}]");
    builder.add_copy_case("good");
    builder.add_copy_case("bad", "wrong");
    builder.add_copy_case("excused", "wrong");
    const kit::Outcome built = builder.warpcheck({"build", "--arch", "sm_90", "--bundle", node / "bundle"});
    EXPECT_EQ(built.exit_code, 0) << built;
    node.use_fake_gpus("9.0");
    node.use_empty_cache();
    node.environment["PATH"] = "/nowhere";
    fs::remove(node / "warpcheck.yaml");
  }

  kit::Outcome run(kit::Words words = {}) const {
    words.insert(words.end(), {"--bundle", "bundle"});
    return node.run(words);
  }

  kit::Sandbox builder;
  kit::Sandbox node;
};

}  // namespace

TEST_F(Bundle, RunsWithNoCompilerSourcesOrConfig) {
  fs::remove_all(builder / "cases");
  const kit::Outcome all = run();
  EXPECT_EQ(all.verdicts(), (kit::Verdicts{{"good", "pass"}, {"bad", "fail/mismatch"}, {"excused", "xfail/mismatch"}}))
      << all;
  EXPECT_EQ(run({"good"}).exit_code, 0);
  EXPECT_EQ(run({"god"}).exit_code, 2);
}

TEST_F(Bundle, SurvivesABuildWhoseOptionsAreWrong) {
  EXPECT_EQ(builder.warpcheck({"build", "--arch", "sm_90", "--bundle", node / "bundle", "--baseline", "no"}).exit_code,
            2);
  EXPECT_EQ(run({"good"}).exit_code, 0);
}

TEST_F(Bundle, ACompilersCrashIsStillNoExpectedError) {
  builder.write("crashing/bin/nvcc",
                "#!/bin/sh\ncase \"$*\" in *-cubin*) echo 'ptxas: Segmentation fault'; exit 139 ;; esac\nexec " +
                    shell_quote((kit::toolkit_folder() / "bin/nvcc").native()) + " \"$@\"\n");
  fs::permissions(builder / "crashing/bin/nvcc", fs::perms::owner_all);
  builder.configure("toolkits: [crashing]");
  builder.add_case("refused", "source: x\nexpect_build_error: ptxas");
  builder.warpcheck({"build", "refused", "--arch", "sm_90", "--bundle", node / "bundle"});
  EXPECT_EQ(run().verdicts(), (kit::Verdicts{{"refused", "fail/build"}}));
}

TEST_F(Bundle, AnEditedListOfKnownFailuresIsDamage) {
  builder.configure("known: known.yaml");
  builder.write("known.yaml", "[]");
  builder.warpcheck({"build", "bad", "--arch", "sm_90", "--bundle", node / "bundle"});
  for (const auto& entry : fs::recursive_directory_iterator(node / "bundle")) {
    if (entry.path().filename() == "known.yaml") write_file(entry, "[{case: bad, why: added later}]");
  }
  EXPECT_EQ(run().exit_code, 2);
}

TEST_F(Bundle, IsNeverGreenWithLessThanWasAskedFor) {
  EXPECT_EQ(run({"good", "--toolkit", "1.1"}).exit_code, 3);
  EXPECT_EQ(run({"good", "--arch", "sm_90", "--arch", "sm_80"}).exit_code, 3);
  node.use_fake_gpus("9.0 8.0");
  EXPECT_EQ(run({"good"}).exit_code, 3);
  node.use_fake_gpus("");
  EXPECT_EQ(run({"good"}).exit_code, 3);
}

TEST_F(Bundle, DamageToAnyFileIsRefused) {
  for (const auto& entry : fs::recursive_directory_iterator(node / "bundle")) {
    if (!entry.is_regular_file() || entry.path().filename() == "warpcheck-bundle") continue;
    const std::string whole = read_file(entry.path());
    write_file(entry.path(), whole.substr(0, whole.size() - 1));
    const kit::Outcome outcome = run();
    EXPECT_GE(outcome.exit_code, 2) << entry.path();
    EXPECT_THAT(outcome.text(), testing::HasSubstr("is damaged")) << entry.path();
    write_file(entry.path(), whole);
  }
}

TEST_F(Bundle, AForeignIndexIsRefused) {
  const fs::path index = node / "bundle/index.json.zst";
  const std::string json = decompressed(read_file(index), 1 << 20).value();
  for (const std::string& foreign :
       {replace_all(json, "/cases/", "/../../../../cases/"), replace_all(json, "\"image\"", "\"/image\""),
        replace_all(json, "\"warpcheck_bundle\":2", "\"warpcheck_bundle\":9"), std::string("[]")}) {
    ASSERT_NE(foreign, json);
    write_file(index, compressed(foreign));
    const kit::Outcome outcome = run();
    EXPECT_EQ(outcome.exit_code, 2);
    EXPECT_THAT(outcome.errors, testing::HasSubstr("is refused"));
  }
}

TEST_F(Bundle, IsRefusedOnAnotherProcessor) {
  const fs::path index = node / "bundle/index.json.zst";
  const std::string json = decompressed(read_file(index), 1 << 20).value();
  write_file(index, compressed(replace_all(json, std::string(R"("processor":")") + host_processor.name,
                                           R"("processor":"ppc64le)")));
  const kit::Outcome outcome = run();
  EXPECT_EQ(outcome.exit_code, 2);
  EXPECT_THAT(outcome.errors, testing::HasSubstr("it is for ppc64le hosts"));
}

TEST_F(Bundle, IsNotBuiltForNativeOrOverOtherFiles) {
  EXPECT_EQ(builder.warpcheck({"build", "--bundle", "new"}).exit_code, 2);
  builder.write("mine/files/notes.txt", "keep");
  EXPECT_EQ(builder.warpcheck({"build", "--arch", "sm_90", "--bundle", "mine"}).exit_code, 2);
  EXPECT_TRUE(fs::exists(builder / "mine/files/notes.txt"));
}

}  // namespace warpcheck
