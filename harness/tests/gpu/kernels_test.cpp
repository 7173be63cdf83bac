#include "kit/acceptance.hpp"
#include "kit/wrong_kernels.hpp"
#include "support/parallel.hpp"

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

TEST(RealGpu, CatchesStrayAccessesAndUnsetMemoryAndSoDoReproducers) {
  SKIP_WITHOUT_GPU();
  kit::Sandbox sandbox;
  sandbox.use_real_gpus();
  const kit::Rows rows = kit::expect_wrong_kernels_caught(sandbox, "0");
  parallel_for(rows.size(), [&](std::size_t n, unsigned) {
    const kit::Outcome repro = sandbox.warpcheck({"repro", rows[n].at("case_name"), "-o", std::to_string(n), "--json"});
    EXPECT_EQ(repro.rows().at(0).at("outcome"), rows[n].at("status") == "pass" ? "right" : "wrong") << rows[n] << repro;
  });
}

TEST(RealGpu, PoisonsThePaddingBetweenParametersAndAlignsTextures) {
  SKIP_WITHOUT_GPU();
  kit::Sandbox sandbox;
  sandbox.use_real_gpus();
  sandbox.write("cases/widened.ptx", R"(.version 7.0
.target sm_75
.address_size 64
.visible .entry widened(.param .u16 narrow, .param .u64 out) {
  .reg .b32 %value;
  .reg .b64 %address;
  ld.param.u32 %value, [narrow];
  ld.param.u64 %address, [out];
  st.u32 [%address], %value;
  ret;
}
)");
  sandbox.add_case("padding", R"(files: [widened.ptx]
buffers: {out: {type: unsigned, count: 1}}
launch: {kernel: widened, args: [{unsigned short: 7}, out]}
expect: {out: {fill: 7}}
)");
  sandbox.add_case(
      "texture", R"(source: "__global__ void fetch(cudaTextureObject_t in, int* out) { *out = tex1Dfetch<int>(in, 3); }"
buffers: {out: {type: int, count: 1}, in: {type: int, values: [1, 2, 3, 4]}}
launch: {kernel: fetch, args: [{texture: in}, out]}
expect: {out: {fill: 4}}
)");
  EXPECT_EQ(sandbox.run({"--device", "0"}).verdicts(),
            (kit::Verdicts{{"padding", "fail/mismatch"}, {"texture", "pass"}}));
  for (const auto& [name, outcome] : {std::pair("padding", "wrong"), std::pair("texture", "right")})
    EXPECT_EQ(sandbox.warpcheck({"repro", name, "-o", name, "--json"}).rows().at(0).at("outcome"), outcome);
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
