#include "kit/acceptance.hpp"

namespace warpcheck {

TEST(RealGpu, GivesTheKnownVerdicts) {
  SKIP_WITHOUT_GPU();
  kit::Sandbox sandbox;
  sandbox.use_real_gpus();
  const auto gpus = sandbox.warpcheck({"doctor", "--json", "--device", "0"}).rows();
  const auto is_the_tables = [](const auto& row) {
    return row.value("cc", "") == "9.0" && row.value("cuda_version", "") == "13.0";
  };
  if (std::ranges::none_of(gpus, is_the_tables))
    GTEST_SKIP() << "the verdicts are those of compute capability 9.0 and driver 580";
  const kit::Outcome run = sandbox.run({kit::acceptance_cases(), "--arch", "sm_90", "--device", "0"});
  EXPECT_EQ(run.exit_code, 1) << run.errors;
  kit::expect_accepted(run.rows(), "gpu");
}

TEST(RealGpu, RunsEachKindOfBuildAndLaunch) {
  SKIP_WITHOUT_GPU();
  kit::Sandbox sandbox;
  sandbox.use_real_gpus();
  const kit::Outcome run = sandbox.run({kit::source_folder() / "harness/tests/fixtures/features"});
  EXPECT_EQ(run.exit_code, 0) << run;
  EXPECT_GE(std::ranges::count(run.rows(), "pass", kit::verdict_of), 7) << run;
}

}  // namespace warpcheck
