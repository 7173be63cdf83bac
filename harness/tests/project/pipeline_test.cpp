// The farm without Slurm: the steps of the pipelines in ci/, and ci/nightly.
#include "kit/sandbox.hpp"

namespace warpcheck::kit {
namespace {

using testing::HasSubstr;

class Pipeline : public testing::Test {
 protected:
  Pipeline() {
    box.configure("archs: [sm_80, sm_90]\ndevices: gpu\npool: {alpha: 1, beta: 2}");
    box.add_copy_case("good");
    box.add_copy_case("bad", "wrong");
  }

  void build_bundle() const {
    const auto built = box.warpcheck({"build", "--db", "builds.db", "--bundle", "bundle"});
    ASSERT_EQ(built.exit_code, 0) << built;
  }

  // On a runner with the binary, the config and the bundle, but no compiler or cases.
  void run_on(const std::string& host, const std::string& gpus, const std::string& run) const {
    Sandbox runner;
    fs::copy_file(box / "warpcheck.yaml", runner / "warpcheck.yaml", fs::copy_options::overwrite_existing);
    fs::remove(runner / "cases");
    runner.use_empty_cache();
    runner.use_fake_gpus(gpus);
    runner.environment["PATH"] = "/nonexistent";
    runner.environment["WARPCHECK_HOST"] = host;
    runner.environment["FAKE_NODE"] = host == "alpha" ? "1" : "2";
    const auto outcome = runner.run({"--bundle", box / "bundle", "--run-id", run, "--label", "nightly", "--revision",
                                     "abc", "--record", box / (host + ".jsonl")});
    EXPECT_FALSE(outcome.rows().empty()) << outcome;
    const auto imported = box.warpcheck({"import", host + ".jsonl"});
    EXPECT_EQ(imported.exit_code, 0) << imported;
  }

  int gate(const std::string& run) const { return box.warpcheck({"gate", run, "--fail-on", "new"}).exit_code; }

  Sandbox box;
};

TEST_F(Pipeline, HostsMakeOneRunThatIsJudgedAgainstTheNightBefore) {
  build_bundle();
  run_on("alpha", "8.0", "first");
  EXPECT_EQ(gate("first"), 3);
  run_on("beta", "9.0 9.0", "first");
  EXPECT_EQ(box.warpcheck({"gate", "first"}).exit_code, 1);
  EXPECT_EQ(box.sql("select count(*) n from results where device is not null"), (Rows{{{"n", 6}}}));

  run_on("alpha", "8.0", "second");
  run_on("beta", "9.0 9.0", "second");
  EXPECT_EQ(gate("second"), 0);

  run_on("alpha", "8.0:wrong", "third");
  run_on("beta", "9.0 9.0", "third");
  EXPECT_EQ(gate("third"), 1);

  run_on("alpha", "8.0", "fourth");
  run_on("beta", "9.0", "fourth");
  EXPECT_EQ(gate("fourth"), 3);
}

TEST_F(Pipeline, AToolkitMissingFromTheBundleIsLostCoverage) {
  box.configure("archs: [sm_90]\ntoolkits: ['10.7', " + toolkit_folder().string() + "]");
  fs::remove(box / "cases/bad.yaml");
  EXPECT_EQ(box.warpcheck({"build", "--db", "builds.db", "--bundle", "bundle"}).exit_code, 3);
  run_on("alpha", "9.0", "night");
  EXPECT_EQ(gate("night"), 3);
}

TEST_F(Pipeline, TheNightlyScriptForgivesOnlyOldFailures) {
  box.configure("archs: [sm_90]\ndevices: gpu");
  box.environment["WARPCHECK"] = (build_folder() / "warpcheck").string();
  const auto night = [&](const std::string& gpus, int exit_code) {
    box.use_fake_gpus(gpus);
    const auto outcome = box.execute({source_folder() / "ci/nightly", "warpcheck.yaml", "report"});
    EXPECT_EQ(outcome.exit_code, exit_code) << outcome;
  };
  night("9.0", 1);
  night("9.0", 0);
  EXPECT_THAT(read_file(box / "report/junit.xml"), HasSubstr("good"));
  EXPECT_THAT(read_file(box / "report/index.html"), HasSubstr("bad"));
  night("9.0:wrong", 1);
  night("9.0:sick", 3);
  night("", 3);
}

TEST(ExampleConfigs, AreValid) {
  const Sandbox box;
  box.add_copy_case("good");
  for (const auto& entry : fs::directory_iterator(source_folder() / "configs")) {
    const fs::path copy = "configs" / entry.path().filename();
    box.write(copy, read_file(entry.path()));
    const auto outcome = box.warpcheck({"list", "--config", copy});
    EXPECT_EQ(outcome.output, "good\n") << copy << outcome;
  }
}

}  // namespace
}  // namespace warpcheck::kit
