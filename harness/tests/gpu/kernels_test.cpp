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

// The GPU poisons the middle of a large output itself, where the case before left the right answer.
TEST(RealGpu, FindsAnUnwrittenElementInALargeOutput) {
  SKIP_WITHOUT_GPU();
  kit::Sandbox sandbox;
  sandbox.use_real_gpus();
  sandbox.add_case("large", R"(params: {gap: [-1, 8000000]}
source: |
  __global__ void fill(int* out, int gap) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i != gap) out[i] = 7;
  }
buffers: {out: {type: int, count: 16777216}}
launch: {kernel: fill, threads: 16777216, block: 256, args: [out, $gap]}
expect: {out: {fill: 7}}
)");
  const kit::Outcome run = sandbox.run({"--device", "0"});
  EXPECT_EQ(run.verdicts(), (kit::Verdicts{{"large[gap=-1]", "pass"}, {"large[gap=8000000]", "fail/unwritten"}}))
      << run;
}

TEST(RealGpu, RunsEachKindOfBuildAndLaunch) {
  SKIP_WITHOUT_GPU();
  kit::Sandbox sandbox;
  sandbox.use_real_gpus();
  const kit::Outcome run = sandbox.run({kit::source_folder() / "harness/tests/fixtures/features"});
  EXPECT_EQ(run.exit_code, 0) << run;
  EXPECT_GE(std::ranges::count(run.rows(), "pass", kit::verdict_of), 7) << run;
  EXPECT_EQ(std::ranges::count(run.rows(), "xfail/mismatch", kit::verdict_of), 2) << run;
}

}  // namespace warpcheck
