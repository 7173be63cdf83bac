#include <algorithm>
#include <iostream>

#include "kit/sandbox.hpp"

namespace warpcheck::kit {
namespace {

using testing::HasSubstr;

class RealPrograms : public testing::Test, protected Sandbox {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    use_real_gpus();
    configure("devices: [0]");
    fs::copy(source_folder() / "harness/tests/fixtures/programs/gpu", path() / "cases", fs::copy_options::recursive);
  }

  // Runs a sound kernel and a faulty one.
  void expect_finding(const std::string& tool, const std::string& kernel, int line) const {
    const std::string sound = "sanitize/kernel[k=sound]";
    const std::string faulty = "sanitize/kernel[k=" + kernel + "]";
    const Outcome outcome = run({sound, faulty, "--sanitize", tool});
    EXPECT_EQ(outcome.verdicts(), (Verdicts{{sound, "pass"}, {faulty, "fail/sanitizer"}})) << outcome;
    EXPECT_THAT(outcome.result(faulty).at("detail").dump(), HasSubstr("kernels.cu:" + std::to_string(line)));
  }
};

TEST_F(RealPrograms, SoundOnesPassAndSilentFailuresDoNot) {
  const Outcome outcome = run({"sound", "faulty"});
  Verdicts faulty;
  for (const nlohmann::json& row : outcome.rows()) {
    const std::string name = row.at("case_name");
    if (name.starts_with("faulty/")) {
      faulty[name.substr(7)] = verdict_of(row);
    } else {
      EXPECT_EQ(verdict_of(row), "pass") << row;
    }
  }
  EXPECT_EQ(outcome.rows().size() - faulty.size(), 7U);
  EXPECT_EQ(faulty, (Verdicts{{"silent[mistake=block]", "fail/cuda_error"},
                              {"silent[mistake=bounds]", "fail/cuda_error"},
                              {"silent[mistake=address]", "fail/cuda_error"},
                              {"silent[mistake=copy]", "fail/cuda_error"},
                              {"gtest::Gpu.Passes", "pass"},
                              {"gtest::Gpu.Fails", "fail/mismatch"},
                              {"gtest::Gpu.Skips", "skip/requires"},
                              {"gtest::Gpu.Crashes", "fail/crash"},
                              {"gtest::Gpu.FaultsSilently", "fail/cuda_error"}}))
      << outcome;
}

TEST_F(RealPrograms, OnlyTheExpectedErrorPasses) {
  add_case("expects", R"(params: {address: [8, 0]}
source: |
  __global__ void store(int* out) { if (out) *out = 1; }
  int main() {
    store<<<1, 1>>>((int*)$address);
    cudaDeviceSynchronize();
  }
program: {}
expect_error: cudaErrorIllegalAddress
)");
  const Outcome outcome = run({"expects"});
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"expects[address=8]", "pass"}, {"expects[address=0]", "fail/no_error"}}))
      << outcome;
}

TEST_F(RealPrograms, MemcheckFindsAReadPastABuffer) { expect_finding("memcheck", "reads_past", 5); }
TEST_F(RealPrograms, RacecheckFindsARace) { expect_finding("racecheck", "races", 11); }
TEST_F(RealPrograms, InitcheckIsNotBlindedByPoison) { expect_finding("initcheck", "reads_unset", 16); }
TEST_F(RealPrograms, SynccheckFindsAWrongMask) { expect_finding("synccheck", "syncs_wrongly", 21); }

TEST_F(RealPrograms, MemcheckFindsAReadIntoTheNextAllocation) {
  const Outcome outcome = run({"sanitize/program", "--sanitize", "memcheck"});
  EXPECT_EQ(outcome.verdicts(),
            (Verdicts{{"sanitize/program[offset=0]", "pass"}, {"sanitize/program[offset=1]", "fail/sanitizer"}}))
      << outcome;
  EXPECT_THAT(outcome.result("sanitize/program[offset=1]").at("detail").dump(), HasSubstr("program.yaml:5"));
}

TEST_F(RealPrograms, TenTimedRunsAgree) {
  std::vector<double> times;
  for (int n = 0; n < 10; ++n) {
    const Outcome outcome = run({"timed"});
    ASSERT_EQ(outcome.exit_code, 0) << outcome;
    times.push_back(outcome.rows().at(0).at("time_ms"));
  }
  const auto [fastest, slowest] = std::ranges::minmax(times);
  std::cout << "from " << fastest << " to " << slowest << " ms\n";
  EXPECT_LT(slowest, 1.03 * fastest);
}

}  // namespace
}  // namespace warpcheck::kit
