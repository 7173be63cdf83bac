// The farm without Slurm. These tests run the script lines of the pipelines in ci/, under the shipped config.
#include <fmt/format.h>
#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include "kit/sandbox.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {
namespace {

using testing::HasSubstr;

class Nightly : public testing::Test {
 protected:
  Nightly() {
    std::string config = read_file(source_folder() / "configs/nightly.yaml");
    RE2::Replace(&config, "toolkits: .*", fmt::format("toolkits: [{}]", toolkit_folder().string()));
    RE2::GlobalReplace(&config, R"((gpu-node-\d): \d)", R"(\1: 1)");
    box.write("checkout/configs/nightly.yaml", config);
    box.add_copy_case("good");
    box.add_copy_case("bad", "wrong");
    fs::rename(box / "cases", box / "checkout/cases");
    fs::copy(source_folder() / "ci", box / "checkout/ci", fs::copy_options::recursive);
    box.write("checkout/ci/install-toolkits", "#!/bin/sh\n");
    box.write("checkout/ci/build", fmt::format("#!/bin/sh\nmkdir build && ln -s {} build\n",
                                               shell_quote((build_folder() / "warpcheck").native())));
    box.environment["HOME"] = (box / "home").string();
  }

  Outcome shell(const std::string& folder, const std::string& script) const {
    return box.execute({"bash", "-ec", fmt::format("cd {}\n{}", folder, script)});
  }

  Sandbox box;
};

// Plays a CI service: each job gets a new folder, and only artifacts pass between jobs.
class Pipeline : public Nightly, public testing::WithParamInterface<std::string> {
 protected:
  Pipeline() {
    box.write("bin/gh", "#!/bin/sh\necho completed; echo queued\n");
    fs::permissions(box / "bin/gh", fs::perms::owner_all);
    box.environment["PATH"] = (box / "bin").string() + ":" + std::getenv("PATH");
    box.environment["GITHUB_STEP_SUMMARY"] = (box / "summary").string();
    box.environment["GITHUB_RUN_ATTEMPT"] = "1";
    box.environment["CI_COMMIT_SHA"] = "abc";
  }

  // `gpus` has those of each host, or "offline".
  void run_hosts(const Words& gpus) {
    box.environment["GITHUB_RUN_ID"] = box.environment["CI_PIPELINE_ID"] = std::to_string(++nights);
    shell(".", "rm -rf artifacts; mkdir artifacts");
    const Outcome built = job("build");
    ASSERT_EQ(built.exit_code, 0) << built;
    for (std::size_t n = 0; n < gpus.size(); ++n) {
      box.use_fake_gpus(gpus[n]);
      box.environment["FAKE_NODE"] = std::to_string(n + 1);
      if (gpus[n] != "offline") job("run", fmt::format("gpu-node-{}", n + 1));
    }
  }

  Outcome job(const std::string& name, const std::string& host = "") const {
    shell(".", "rm -rf job; mkdir job");
    const YAML::Node pipeline = YAML::LoadFile(source_folder() / "ci" / GetParam() / file);
    std::string script = GetParam() == "github" ? github_script(pipeline, pipeline["jobs"][name])
                                                : gitlab_script(pipeline, pipeline[prefix + name]);
    for (const char* variable : {"${{ matrix.host }}", "${{ matrix.shard }}"})
      script = replace_all(script, variable, host);
    script = replace_all(script, "${{ github.run_id }}", "$GITHUB_RUN_ID");
    script = replace_all(script, "${{ inputs.first_night }}", is_first_night ? "true" : "");
    RE2::GlobalReplace(&script, R"(\$\{\{.*?\}\})", "");
    return shell("job", replace_all(script, "PATIENCE=\"3600\"", "PATIENCE=0"));
  }

  void expect_night(const Words& gpus, int exit_code) {
    run_hosts(gpus);
    const Outcome judged = job("judge");
    EXPECT_EQ(judged.exit_code, exit_code) << judged;
  }

  bool is_first_night = false;
  std::string file = "nightly.yml";
  std::string prefix = "warpcheck-";  // of GitLab's jobs

 private:
  static std::string exports(const YAML::Node& variables) {
    std::string script;
    for (const auto& entry : variables) {
      if (entry.first.Scalar() != "WARPCHECK_CACHE")
        script += fmt::format("export {}=\"{}\"\n", entry.first.Scalar(), entry.second.Scalar());
    }
    return script;
  }

  static std::string github_script(const YAML::Node& pipeline, const YAML::Node& job) {
    std::string script = exports(pipeline["env"]) + exports(job["env"]);
    for (const YAML::Node& step : job["steps"]) {
      const auto action = step["uses"].as<std::string>("");
      if (action.starts_with("actions/checkout")) script += "cp -a ../checkout/. .\n";
      if (action.starts_with("actions/download")) script += "cp -a ../artifacts/. .\n";
      if (action.starts_with("actions/upload")) script += "cp -a " + step["with"]["path"].Scalar() + " ../artifacts\n";
      if (step["run"])
        script += fmt::format("bash -ec {}{}\n", shell_quote(step["run"].Scalar()),
                              step["continue-on-error"] ? " || true" : "");
    }
    return script;
  }

  std::string gitlab_script(const YAML::Node& pipeline, const YAML::Node& job) const {
    std::string script = exports(pipeline[job["extends"].Scalar()]["variables"]) + exports(job["variables"]);
    if (is_first_night) script += "export WARPCHECK_FIRST_NIGHT=true\n";
    if (job["parallel"] && job["parallel"].IsScalar())
      script += "export CI_NODE_INDEX=${{ matrix.shard }} CI_NODE_TOTAL=" + job["parallel"].Scalar() + "\n";
    if (job["parallel"] && job["parallel"].IsMap())
      script += "export " + job["parallel"]["matrix"][0].begin()->first.Scalar() + "=${{ matrix.host }}\n";
    script += fmt::format("cp -a ../checkout/. ../artifacts/. .\ntrap 'cp -a --parents {} ../artifacts || true' EXIT\n",
                          join(job["artifacts"]["paths"].as<Words>(), " "));
    for (const YAML::Node& line : job["script"]) script += fmt::format("bash -ec {}\n", shell_quote(line.Scalar()));
    return script;
  }

  int nights = 0;
};

TEST_P(Pipeline, APullRequestIsRedForAMissingShardAndForAFailure) {
  file = "pull-request.yml";
  prefix = "warpcheck-request-";
  box.write("checkout/configs/local.yaml",
            fmt::format("cases: [../cases]\ntoolkits: [{}]\n", toolkit_folder().string()));
  run_hosts({});
  box.use_fake_gpus("9.0 9.0");
  for (const char* shard : {"1", "2", "3"}) job("run", shard);
  EXPECT_EQ(job("judge").exit_code, 3);
  job("run", "4");
  const Outcome judged = job("judge");
  EXPECT_EQ(judged.exit_code, 1) << judged;
}

TEST_P(Pipeline, HostsMakeOneRunThatIsJudgedByTheStandard) {
  is_first_night = true;
  expect_night({"8.0", "9.0"}, 1);
  is_first_night = false;
  expect_night({"8.0", "9.0"}, 1);
  EXPECT_THAT(read_file(box / "job/report/summary.md"), HasSubstr("`bad` | fail/mismatch (standing)"));
  box.warpcheck({"accept", "--config", "checkout/configs/nightly.yaml", "--why", "known"});
  expect_night({"8.0", "9.0"}, 0);
  box.environment["GITHUB_RUN_ATTEMPT"] = "2";
  EXPECT_EQ(job("judge").exit_code, 0) << "the judge is rerun alone";
  expect_night({"8.0:wrong", "9.0"}, 1);
  expect_night({"8.0", "9.0"}, 0);
  fs::remove(box / "checkout/cases/good.yaml");
  expect_night({"8.0", "9.0"}, 1);
  EXPECT_THAT(read_file(box / "job/report/junit.xml"), HasSubstr("coverage"));
  EXPECT_THAT(read_file(box / "job/report/index.html"), HasSubstr(" failed</title>"));
  expect_night({"8.0", "9.0"}, 1);
}

TEST_P(Pipeline, AMissingHistoryIsAnError) {
  expect_night({"8.0", "9.0"}, 2);
  EXPECT_FALSE(fs::exists(box / "home/warpcheck-history"));
}

TEST_P(Pipeline, ABadOrAbsentHostCostsOnlyItsOwnShare) {
  is_first_night = true;
  expect_night({"offline", "9.0"}, 3);
  run_hosts({"8.0", "9.0"});
  shell("artifacts", "echo damaged | tee $(find . -name gpu-node-1.jsonl)");
  EXPECT_EQ(job("judge").exit_code, 3);
  EXPECT_THAT(read_file(box / "job/report/junit.xml"), testing::AllOf(HasSubstr("gpu-node-1"), HasSubstr("good [")));
  EXPECT_THAT(read_file(box / "job/report/index.html"), HasSubstr("bad"));
}

TEST_P(Pipeline, AToolkitMissingFromTheBundleStopsTheNight) {
  shell("checkout", "sed -i 's/^toolkits: ./&\"10.7\", /' configs/nightly.yaml; mkdir ../artifacts");
  EXPECT_EQ(job("build").exit_code, 1);
}

INSTANTIATE_TEST_SUITE_P(Each, Pipeline, testing::Values("github", "gitlab"),
                         [](const auto& info) { return info.param; });

TEST_F(Nightly, TheScriptForgivesOldFailuresOnlyIfAsked) {
  shell("checkout", "ci/build; sed -i /gpu-node-2/d configs/nightly.yaml");
  box.environment["WARPCHECK_HOST"] = "gpu-node-1";
  const auto night = [&](const std::string& gpus, int exit_code, const std::string& variables = "",
                         const std::string& options = "") {
    box.use_fake_gpus(gpus);
    const auto outcome = shell("checkout", variables + " ci/nightly configs/nightly.yaml report " + options);
    EXPECT_EQ(outcome.exit_code, exit_code) << outcome;
  };
  night("8.0 9.0", 2);
  night("8.0 9.0", 1, "WARPCHECK_FIRST_NIGHT=true");
  night("8.0 9.0", 1);
  night("8.0 9.0", 0, "", "--fail-on new");
  EXPECT_THAT(read_file(box / "checkout/report/junit.xml"), testing::Not(HasSubstr("<failure")));
  EXPECT_THAT(read_file(box / "checkout/report/junit.xml"), HasSubstr("good"));
  EXPECT_THAT(read_file(box / "checkout/report/index.html"), HasSubstr("bad"));
  night("8.0 9.0:wrong", 1, "WARPCHECK_FAIL_ON=new");
  night("8.0 9.0:sick", 3);
  night("", 3);
}

TEST(NightlyBundle, AToolkitThatTheBundleLacksIsLostCoverage) {
  Sandbox box;
  box.use_fake_gpus("9.0");
  box.add_copy_case("good");
  box.configure("archs: [sm_90]\ntoolkits: ['10.7', " + toolkit_folder().string() + "]");
  EXPECT_EQ(box.warpcheck({"build", "--db", "builds.db", "--bundle", "bundle"}).exit_code, 3);
  box.run({"--bundle", "bundle"});
  EXPECT_EQ(box.warpcheck({"gate"}).exit_code, 3);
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
