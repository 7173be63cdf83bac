// The CPU run in its two roles, through the real binary.
#include <fmt/format.h>

#include "kit/wrong_kernels.hpp"

namespace warpcheck::kit {
namespace {

using testing::AllOf;
using testing::HasSubstr;

// The fake driver acts on a kernel's name: it gets `wrong` wrong, and does nothing for the last three.
constexpr std::string_view role_kernels =
    R"(__global__ void copy(int* out, const int* in) { out[threadIdx.x] = in[threadIdx.x]; }
__global__ void wrong(int* out, const int* in) { out[threadIdx.x] = in[threadIdx.x]; }
__global__ void ptx(int* out, const int* in) { asm("mov.b32 %0, %1;" : "=r"(out[threadIdx.x]) : "r"(in[threadIdx.x])); }
__global__ void stuck(int* out, const int*) { if (threadIdx.x == 0) __syncwarp(); __syncthreads(); *out = 0; }
__global__ void lazy(int*, const int*) {}
)";

void add_role_case(const Sandbox& sandbox, const std::string& name, std::string_view kernel,
                   std::string_view more = "") {
  sandbox.write("cases/kernels.cu", role_kernels);
  sandbox.add_case(name, fmt::format(R"(files: [kernels.cu]
buffers:
  in: {{type: int, count: 8, random: bits}}
  out: {{type: int, count: 8}}
launch: {{kernel: {}, block: 8, args: [out, in]}}
{})",
                                     kernel, more));
}

TEST(CpuRoles, TheDeviceCatchesStrayAccessesAndUnsetMemory) { expect_wrong_kernels_caught(Sandbox(), "cpu"); }

// The fake driver fills with the value as it is, which is right only where the source does not double it.
TEST(CpuRoles, TheReferenceTakesTheBranchOfTheCodeThatTheGpuLoads) {
  Sandbox sandbox;
  sandbox.write("cases/factor.hpp",
                "#if __CUDA_ARCH__ >= 900 && !defined(__CUDA_ARCH_FEAT_SM90_ALL)\n#define FACTOR 2\n#else\n#define "
                "FACTOR 1\n#endif");
  sandbox.add_case("branch", R"(source: |
  #include "factor.hpp"
  __global__ void fill(int* out, int value) { out[threadIdx.x] = FACTOR * value + 0 * __CUDACC_VER_MAJOR__; }
archs: [sm_80+sm_90, compute_80, sm_90a]
buffers: {out: {type: int, count: 4}}
launch: {kernel: fill, block: 4, args: [out, 7]}
)");
  sandbox.use_fake_gpus("8.0 9.0");
  const Verdicts right{{"sm_80+sm_90 8.0", "pass"},
                       {"sm_80+sm_90 9.0", "fail/mismatch"},
                       {"compute_80 8.0", "pass"},
                       {"compute_80 9.0", "pass"},
                       {"sm_90a 9.0", "pass"}};
  EXPECT_EQ(sandbox.run().verdicts({"arch", "cc"}), right);
  ASSERT_EQ(sandbox.warpcheck({"build", "--bundle", "bundle"}).exit_code, 0);
  EXPECT_EQ(sandbox.run({"--bundle", "bundle"}).verdicts({"arch", "cc"}), right);
}

TEST(CpuRoles, AGpuIsHeldToTheSourceAndNeverToAFailedRunOfIt) {
  Sandbox sandbox;
  sandbox.use_fake_gpus("9.0");
  for (const char* kernel : {"copy", "wrong", "ptx", "stuck", "lazy"}) add_role_case(sandbox, kernel, kernel);
  const Outcome outcome = sandbox.run();
  EXPECT_EQ(outcome.verdicts(), (Verdicts{{"copy", "pass"},
                                          {"wrong", "fail/mismatch"},
                                          {"ptx", "error/reference"},
                                          {"stuck", "error/reference"},
                                          {"lazy", "fail/unwritten"}}));
  EXPECT_EQ(outcome.exit_code, 3);
  EXPECT_THAT(outcome.result("ptx")["detail"].get<std::string>(),
              AllOf(HasSubstr("kernels.cu:3: inline PTX"), HasSubstr("`expr` or `code`")));
}

TEST(CpuRoles, TheCpuPassesOnlyWhatAWrittenReferenceChecks) {
  const Sandbox sandbox;
  add_role_case(sandbox, "itself", "copy");
  add_role_case(sandbox, "off", "copy", R"(expect: {out: {fill: 0}})");
  for (const char* kernel : {"copy", "ptx", "stuck"})
    add_role_case(sandbox, kernel, kernel, "expect: {out: {expr: 'in[i]'}}");
  const Outcome outcome = sandbox.run();
  Verdicts on_cpu;
  for (const auto& row : outcome.rows()) {
    if (row["device"] == "cpu") {
      on_cpu[row["case_name"]] = verdict_of(row);
      EXPECT_TRUE(row["toolkit"].is_null() && row["arch"].is_null()) << row;
    } else {
      EXPECT_EQ(verdict_of(row), "built");
    }
  }
  EXPECT_EQ(on_cpu, (Verdicts{{"copy", "pass"},
                              {"off", "fail/mismatch"},
                              {"itself", "skip/self_reference"},
                              {"ptx", "skip/needs_gpu"},
                              {"stuck", "fail/crash"}}));
  EXPECT_THAT(sandbox.warpcheck({"run", "copy"}).text(), HasSubstr("The only device was the CPU"));
}

}  // namespace
}  // namespace warpcheck::kit
