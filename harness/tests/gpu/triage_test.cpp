#include "kit/sandbox.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace warpcheck::kit {
namespace {

class GpuTriage : public testing::Test, protected Sandbox {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    use_real_gpus();
    configure("cases: [" + nlohmann::json((source_folder() / "cases").string()).dump() + "]");
  }

  // Each takes some seconds of starting processes, so they run side by side.
  std::vector<Outcome> triage_each(const Words& names) const {
    std::vector<Outcome> outcomes(names.size());
    parallel_for(names.size(),
                 [&](std::size_t n, unsigned) { outcomes[n] = warpcheck({"triage", names[n], "--json"}); });
    return outcomes;
  }

  // The machine decides this, never a verdict: a false pass must not turn a test into a skip.
  bool has_sm_90_and_toolkit(const char* range) const {
    const Rows rows = warpcheck({"doctor", "--json", "--device", "0"}).rows();
    const auto is_sm_90 = [](const auto& row) { return row.value("cc", "") == "9.0"; };
    const auto is_in_range = [&](const auto& row) {
      return VersionRange(range).covers(row.value("toolkit_version", ""));
    };
    return std::ranges::any_of(rows, is_sm_90) && std::ranges::any_of(rows, is_in_range);
  }

  int reproducer_exit_code(const std::string& folder, Words flags = {}) const {
    flags.insert(flags.begin(), {"env", "NVCC=" + (toolkit_folder() / "bin/nvcc").string(), folder + "/run.sh"});
    return execute(flags).exit_code;
  }
};

TEST_F(GpuTriage, LaysMiscompilesOnTheOptimiserAndReproducesThem) {
  Words names;
  if (has_sm_90_and_toolkit(">=12.6, <=13.2")) names.emplace_back("toolkit-bugs/max3-negated[ptxas=O3]");
  if (has_sm_90_and_toolkit(">=12.0, <=13.0")) names.emplace_back("toolkit-bugs/packed-add-low-half[ptxas=O3]");
  if (names.empty()) GTEST_SKIP() << "this toolkit and GPU have neither bug";
  for (const std::string& name : names)
    ASSERT_EQ(run({name, "--device", "0"}).verdicts(), (Verdicts{{name, "xfail/mismatch"}}));
  for (const Outcome& outcome : triage_each(names)) {
    const auto rows = outcome.rows();
    EXPECT_EQ(rows.back()["culprit"], "ptxas_optimiser") << outcome;
    const bool has_good_toolkit = std::ranges::any_of(rows, [](const nlohmann::json& row) {
      return row.value("experiment", "") == "toolkit" && row["setting"].dump().starts_with("\"12.4.");
    });
    if (!has_good_toolkit || !contains(rows.back()["case_name"].dump(), "max3")) continue;
    EXPECT_EQ(version_prefix(rows.back()["last_good"].get<std::string>(), 2), "12.4");
    EXPECT_THAT(outcome.output, testing::ContainsRegex(R"("good_ptx",[^}]*"wrong")"));
    EXPECT_THAT(outcome.output, testing::ContainsRegex(R"("good_ptxas",[^}]*"right")"));
  }
  parallel_for(names.size(), [&](std::size_t n, unsigned) {
    const std::string folder = "out" + std::to_string(n);
    EXPECT_EQ(warpcheck({"repro", names[n], "-o", folder}).exit_code, 0);
    EXPECT_EQ(reproducer_exit_code(folder), 1) << names[n];
    EXPECT_EQ(reproducer_exit_code(folder, {"-Xptxas", "-O0"}), 0) << names[n];
  });
}

TEST_F(GpuTriage, LaysAProgramsMiscompileOnTheOptimiser) {
  configure("");
  add_case("widest", R"(source: |
  __global__ void widest(int* x) { x[3] = max(max(x[0], -x[1]), x[2]); }
  int main() {
    int x[4] = {1, -7, 2}, *on_gpu;
    cudaMalloc(&on_gpu, sizeof x);
    cudaMemcpy(on_gpu, x, sizeof x, cudaMemcpyHostToDevice);
    widest<<<1, 1>>>(on_gpu);
    cudaMemcpy(x, on_gpu, sizeof x, cudaMemcpyDeviceToHost);
    return x[3] != 7;
  }
program: {}
)");
  if (!has_sm_90_and_toolkit(">=12.6, <=13.2")) GTEST_SKIP() << "this toolkit and GPU do not have the bug";
  ASSERT_EQ(run({"--device", "0"}).verdicts(), (Verdicts{{"widest", "fail/exit_code"}}));
  const Outcome outcome = warpcheck({"triage", "widest", "--json"});
  EXPECT_EQ(outcome.rows().back()["culprit"], "ptxas_optimiser") << outcome;
  EXPECT_EQ(warpcheck({"repro", "widest", "-o", "out"}).exit_code, 0);
  EXPECT_EQ(reproducer_exit_code("out"), 1);
  EXPECT_EQ(reproducer_exit_code("out", {"-Xptxas", "-O0"}), 0);
}

TEST_F(GpuTriage, ArtifactsReplayAFailure) {
  configure("");
  add_copy_case("wrong", "wrong");
  const Outcome first = run({"--device", "0", "--artifacts", "kept"});
  ASSERT_EQ(first.verdicts(), (Verdicts{{"wrong", "fail/mismatch"}})) << first;
  const fs::path lane = fs::directory_iterator(path() / "kept/wrong")->path();
  EXPECT_NE(read_file(lane / "out.actual.npy"), read_file(lane / "out.expected.npy"));
  const Outcome replay = run({"--device", "0", "--bundle", lane / "bundle"});
  EXPECT_EQ(replay.result("wrong").at("detail"), first.result("wrong").at("detail")) << replay;
}

TEST_F(GpuTriage, LaysPlantedFaultsOnTheCase) {
  configure("");
  add_case("race", R"(source: |
  __global__ void reverse(int* out) {
    __shared__ int row[1024];
    row[threadIdx.x] = 0;
    __syncthreads();
    if (threadIdx.x >= 512) __nanosleep(100000);
    row[threadIdx.x] = threadIdx.x;
    out[threadIdx.x] = row[1023 - threadIdx.x];
  }
buffers: {out: {type: int, count: 1024}}
launch: {kernel: reverse, block: 1024, args: [out]}
expect: {out: {expr: 1023 - i}}
)");
  add_case("global-race", R"(source: "__global__ void count(int* total) { *total += 1; }"
buffers: {total: {type: int, values: [0]}}
launch: {kernel: count, block: 32, args: [total]}
expect: {total: {values: [32]}}
)");
  add_case("overflow", R"(source: "__global__ void grows(const int* a, int* out) { *out = *a + 1 > *a; }"
buffers: {a: {type: int, values: [2147483647]}, out: {type: int, count: 1}}
launch: {kernel: grows, args: [a, out]}
expect: {out: {values: [0]}}
)");
  add_case(
      "fusing",
      R"(source: "__global__ void mad(const float* a, float* out) { out[threadIdx.x] = a[threadIdx.x] * a[0] + a[1]; }"
buffers: {a: {type: float, count: 256, random: [-1, 1]}, out: {type: float, count: 256}}
launch: {kernel: mad, block: 256, args: [a, out]}
expect: {out: {expr: "a[i] * a[0] + a[1]"}}
)");
  const std::vector<Outcome> outcomes = triage_each({"race", "global-race", "overflow", "fusing"});
  const Words signs{"race", "race", "UBSan", "--fmad=false"};
  for (std::size_t n = 0; n < signs.size(); ++n) {
    const auto verdict = outcomes[n].rows().back();
    // No sanitizer sees a race on global memory.
    EXPECT_EQ(verdict["culprit"], verdict["case_name"] == "global-race" ? "unknown" : "case") << outcomes[n];
    EXPECT_THAT(verdict["summary"].get<std::string>(), testing::HasSubstr(signs[n]));
  }
}

TEST_F(GpuTriage, LaysNoBugOfALibraryOnTheCase) {
  Words names;
  if (has_sm_90_and_toolkit(">=12.0, <=13.5")) names.emplace_back("toolkit-bugs/hypot-overflow[side=largest]");
  if (has_sm_90_and_toolkit("13.2")) names.emplace_back("toolkit-bugs/wide-swap[bits=128]");
  if (names.empty()) GTEST_SKIP() << "this toolkit and GPU have neither bug";
  for (const Outcome& outcome : triage_each(names))
    EXPECT_THAT(outcome.rows().back()["culprit"].get<std::string>(), testing::AnyOf("unknown", "library")) << outcome;
}

TEST_F(GpuTriage, TheReproducerOfEachPassingSmokeCaseIsRight) {
  Words names;
  for (const auto& row : run({"--tag", "smoke"}).rows()) {
    if (row["status"] == "pass") names.push_back(row["case_name"]);
  }
  ASSERT_FALSE(names.empty());
  parallel_for(names.size(), [&](std::size_t n, unsigned) {
    const Outcome outcome = warpcheck({"repro", names[n], "-o", "out" + std::to_string(n), "--json"});
    EXPECT_THAT(outcome.output, testing::HasSubstr(R"("outcome":"right")")) << names[n] << outcome;
  });
}

}  // namespace
}  // namespace warpcheck::kit
