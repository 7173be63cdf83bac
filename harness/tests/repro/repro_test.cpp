#include "kit/sandbox.hpp"
#include "support/text.hpp"

namespace warpcheck::kit {
namespace {

using testing::ElementsAre;

nlohmann::json repro_of(const Sandbox& sandbox, const std::string& name) {
  const Outcome outcome = sandbox.warpcheck({"repro", name, "--arch", "sm_90", "-o", "out", "--json"});
  EXPECT_EQ(outcome.exit_code, 0) << outcome;
  return outcome.rows().at(0);
}

TEST(Repro, StandsAloneAndExitsWithOneForEachKindOfMistake) {
  Sandbox sandbox;
  sandbox.write("include/mistake.hpp", "#ifndef MISTAKE\n#define MISTAKE 0\n#endif\n");
  sandbox.add_case("all", R"(flags: [-I../include]
source: |
  #include "mistake.hpp"
  namespace tables { __constant__ float table[4]; }
  __device__ long long counts[2] = {5, 6};
  __global__ void work(float* x, float* y, int* even) {
    using tables::table;
    const int i = threadIdx.x;
    const float before = y[i];
    y[i] = x[i] + (i == 7 && MISTAKE == 1 ? 0x3p-23f : i == 7 ? 0x1p-22f : 0);
    if (i % 2 == 0 || MISTAKE == 2) even[i] = MISTAKE == 3 ? -1 : i;
    if (MISTAKE == 4) y[300] = 0;
    if (MISTAKE == 5) x[i] = 0;
    if (MISTAKE == 7) y[i] += 0 * before;
    if (MISTAKE == 8 && x[300] > y[i]) y[i] = x[300];
    if (MISTAKE == 9) y[1 << 20] = 0;
    if (MISTAKE == 10) static_cast<void>(static_cast<float>(static_cast<volatile float*>(x)[-1]));
    if (MISTAKE == 11 && i == 0 && x[300] > 0) even[0] = 1;
    if (i == 0 && MISTAKE != 6) counts[1] = table[0] != table[0] && table[1] > 0 ? -9223372036854775807 - 1 : 0;
  }
  int main() { return 9; }
symbols:
  table: {type: float, values: [nan, 0x1p-149, -0.0, inf]}
  counts: {type: long long, count: 2}
buffers:
  x: {type: float, count: 300, random: [1, 1.5]}
  y: {type: float, count: 300}
  even: {type: int, count: 300}
launch: {kernel: work, block: 300, args: [x, y, even]}
reference: {source: "inline bool is_small(int n) { return n >= 0 && n < 300; }"}
expect:
  y: {expr: "x[i]", ulp: 2}
  even: {check: "is_small(got[i]) && x[i] >= 1", where: "i % 2 == 0"}
  counts: {values: [5, -9223372036854775808]}
)");
  const auto written = repro_of(sandbox, "all");
  EXPECT_EQ(written["outcome"], "built");
  EXPECT_THAT(written["files"].get<Words>(), ElementsAre("README.md", "even_where.npy", "include/mistake.hpp",
                                                         "repro.cu", "run.sh", "x_initial.npy", "y_expected.npy"));

  fs::remove_all(sandbox / "include");
  const Outcome built = sandbox.execute({"g++", "-std=c++20", "-xc++", "out/repro.cu", "-Iout/include", "-o",
                                         "out/repro", "-rdynamic", "-DMISTAKE=atoi(getenv(\"MISTAKE\"))", "-include",
                                         "cuda_runtime.h", "-I", source_folder() / "harness/tests/fixtures/repro"});
  ASSERT_EQ(built.exit_code, 0) << built;
  const auto with = [&](const std::string& variable) {
    return sandbox.execute({"env", "-C", "out", "NVCC=true", "MISTAKE=0", variable, "./run.sh"});
  };
  EXPECT_EQ(with("MISTAKE=0").exit_code, 0) << with("MISTAKE=0");
  for (int mistake = 1; mistake <= 11; ++mistake)
    EXPECT_EQ(with("MISTAKE=" + std::to_string(mistake)).exit_code, 1) << mistake;
  EXPECT_EQ(with("FAULT=1").exit_code, 1);
  fs::remove(sandbox / "out/y_expected.npy");
  EXPECT_EQ(with("MISTAKE=0").exit_code, 2);
}

TEST(Repro, QuotesAFailureFromAnotherMachineAndKeepsEdits) {
  Sandbox sandbox;
  sandbox.add_copy_case("bad", "wrong");
  sandbox.use_fake_gpus("9.0", "580.1.2");
  ASSERT_EQ(sandbox.run({"--arch", "sm_90"}).exit_code, 1);
  sandbox.use_fake_gpus("");
  EXPECT_THAT(repro_of(sandbox, "bad")["files"].get<Words>(), ElementsAre("README.md", "repro.cu", "run.sh"));
  const std::string readme = read_file(sandbox / "out/README.md");
  for (const char* fact : {"nvcc -gencode arch=compute_90,code=sm_90 repro.cu -o repro", "580.1.2", "out[7] is 9"})
    EXPECT_THAT(readme, testing::HasSubstr(fact));

  sandbox.write("out/repro.cu", "cut down by hand");
  EXPECT_EQ(sandbox.warpcheck({"repro", "bad", "-o", "out"}).exit_code, 2);
  EXPECT_EQ(read_file(sandbox / "out/repro.cu"), "cut down by hand");
}

TEST(Repro, LoadsPtxThroughTheDriver) {
  const Sandbox sandbox;
  sandbox.write("cases/nothing.ptx", R"(.version 7.8
.target sm_90
.address_size 64
.visible .entry nothing(.param .u64 out, .param .align 8 .b8 pair[16], .param .u16 half) { ret; }
)");
  sandbox.add_case("ptx", R"(files: [nothing.ptx]
buffers:
  out: {type: __half, count: 2}
launch: {kernel: nothing, grid: sm_count, args: [out+1, [{int8_t: -3}, {double: 0.1}], {__half: 1}]}
expect:
  out: {values: [1, 2], ulp: 1}
)");
  const auto written = repro_of(sandbox, "ptx");
  EXPECT_EQ(written["outcome"], "built");
  EXPECT_THAT(read_file(sandbox / "out/repro.cu"), testing::HasSubstr("d_out.data + 1, struct1, uint16_t{0x3c00}"));
}

TEST(Repro, LoadsAKernelThatTheHostPassCannotSee) {
  const Sandbox sandbox;
  sandbox.add_case("hidden", R"(source: |
  #if __CUDA_ARCH__ >= 800
  __global__ void one(int* out) { *out = 1; }
  #endif
buffers: {out: {type: int, count: 1}}
launch: {kernel: one, args: [out]}
expect: {out: {fill: 1}}
)");
  EXPECT_THAT(repro_of(sandbox, "hidden")["files"].get<Words>(), testing::Contains("repro-kernels.cu"));
}

TEST(Repro, FindsTheCasesOwnHeaderFirstAndRepeats) {
  Sandbox sandbox;
  sandbox.write("include/value.hpp", "");
  sandbox.write("cases/put.cu",
                "#include <other.hpp>\n#include \"value.hpp\"\n__global__ void put(int* out) { *out = VALUE; }");
  sandbox.write("cases/value.hpp", "#define VALUE 1");
  sandbox.write("include/other.hpp", "");
  sandbox.add_case("own", R"(files: [put.cu]
flags: [-I../include]
repeat: 3
buffers: {out: {type: int, count: 1}}
launch: {kernel: put, args: [out]}
expect: {out: {fill: 1}}
)");
  EXPECT_EQ(repro_of(sandbox, "own")["outcome"], "built");

  sandbox.environment["NVCC"] = "true";
  sandbox.write("out/repro", "#!/bin/sh\necho >>calls\n[ $(wc -l <calls) -ne 3 ]");
  fs::permissions(sandbox / "out/repro", fs::perms::owner_all);
  EXPECT_EQ(sandbox.execute({"out/run.sh"}).exit_code, 1);
  EXPECT_EQ(sandbox.execute({"out/run.sh"}).exit_code, 0);
}

TEST(Repro, HoldsAProgramToWhatTheCaseExpects) {
  Sandbox sandbox;
  sandbox.write("cases/data/word.txt", "it's");
  sandbox.add_case("words", R"(source: "int main() {}"
program: {args: ["a $b"], env: {WHO: x y}, data: [data], stdout: "it's a $b x y", stdout_matches: 's a \$',
  never_prints: [^nan]}
)");
  EXPECT_EQ(repro_of(sandbox, "words")["outcome"], "built");

  sandbox.environment["NVCC"] = "true";
  const auto exit_code_with = [&](const std::string& more) {
    sandbox.write("out/repro", "#!/bin/sh\necho \"$(cat data/word.txt) $1 $WHO \"\n" + more);
    fs::permissions(sandbox / "out/repro", fs::perms::owner_all);
    return sandbox.execute({"out/run.sh"}).exit_code;
  };
  EXPECT_EQ(exit_code_with(""), 0);
  EXPECT_EQ(exit_code_with("echo more"), 1);
  EXPECT_EQ(exit_code_with("exit 4"), 1);
  EXPECT_EQ(exit_code_with("echo nan >&2"), 1);
  EXPECT_EQ(exit_code_with("echo 'Returning 701 (CUDA_ERROR_X) from cuLaunchKernel' >\"$CUDA_LOG_FILE\""), 1);
}

}  // namespace
}  // namespace warpcheck::kit
