#include <fmt/format.h>

#include "kit/sandbox.hpp"

namespace warpcheck::kit {
namespace {

using testing::HasSubstr;

class OwnCode : public testing::Test, protected Sandbox {
 protected:
  // The kernel adds x to y in place, and writes the sums' doubles.
  void add_axpy(const std::string& name, std::string_view reference, std::string_view expect = "{y: {}}") const {
    add_case(name, fmt::format(R"(files: [both.cu]
flags: [-DFACTOR=2]
reference: {}
buffers: {{x: {{type: float, values: [1, 2]}}, y: {{type: float, values: [10, 20]}}, z: {{type: float, count: 2}}}}
launch: {{kernel: axpy, block: 2, args: [x, y, z]}}
expect: {}
)",
                               reference, expect));
  }

  OwnCode() {
    write("cases/both.cu", R"(#include <cuda_runtime.h>
#include <cuda_fp16.h>
__host__ __device__ inline float scaled(float v) { return __half2float(__float2half(FACTOR * v)); }
__global__ void axpy(const float* x, float* y, float* z) { z[threadIdx.x] = scaled(y[threadIdx.x] += x[threadIdx.x]); }
void axpy_cpu(const float* x, float* y, float* z) {
#ifndef __CUDA_ARCH__
  for (int n = 0; n < 2; ++n) z[n] = scaled(y[n] += x[n]);
#endif
}
int main() { axpy<<<1, 2>>>(0, 0, 0); return cudaDeviceSynchronize(); }
)");
  }
};

TEST_F(OwnCode, OneCallFillsEveryOutputFromCudaCOrCpp) {
  write("cases/plain.h", "typedef struct { float factor; } Scale;\n");
  write("cases/plain.c", R"(#include <stdlib.h>
#include "plain.h"
void absent(void);
void unused(void) { absent(); }
const Scale twice = {.factor = 2}, thrice = {.factor = 3};
static float* checked(void* new) { return new; }
void axpy_c(const float* restrict x, float* y, float* z, const Scale* scale) {
  for (int n = 0; n < 2; ++n) z[n] = scale->factor * (checked(y)[n] += x[n]);
}
)");
  write("cases/host.cpp",
        "void absent();\nvoid unused() { absent(); }\ntemplate <class T> void both(T* x, T* y, T* z) { for (int n : "
        "{0, 1}) z[n] = 2 * (y[n] += x[n]); }\n");
  add_axpy("own", R"-({run: "axpy_cpu(x, y, z)"})-");
  add_axpy("c", R"-({files: plain.c, run: "axpy_c(x, y, z, &twice)"})-");
  add_axpy("c-differs", R"-({files: plain.c, run: "axpy_c(x, y, z, &thrice)"})-");
  add_axpy("cpp", R"-({files: host.cpp, run: "both(x, y, z)"})-");
  add_axpy("formula", "{files: both.cu}", R"-({y: {expr: "x[i] + y[i]"}, z: {expr: "scaled(x[i] + y[i])"}})-");
  add_axpy("in-place-differs", R"-({run: "axpy_cpu(x, y, z); y[1] = 0"})-");
  add_axpy("unlisted", R"-({run: "axpy_cpu(x, y, z)"})-", "{}");
  add_axpy("misspelt", R"-({run: "axpy_gpu(x, y, z)"})-");
  const Outcome outcome = run({"--device", "cpu"});
  Verdicts verdicts = outcome.verdicts({"case_name", "device"});
  std::erase_if(verdicts, [](const auto& row) { return !row.first.ends_with(" cpu"); });
  EXPECT_EQ(verdicts, (Verdicts{{"own cpu", "pass"},
                                {"c cpu", "pass"},
                                {"c-differs cpu", "fail/mismatch"},
                                {"cpp cpu", "pass"},
                                {"formula cpu", "pass"},
                                {"in-place-differs cpu", "fail/mismatch"},
                                {"unlisted cpu", "error/reference"},
                                {"misspelt cpu", "error/reference"}}))
      << outcome;
  EXPECT_THAT(outcome.output, HasSubstr("it changes y, so list y under `expect`"));
}

TEST_F(OwnCode, AToolkitOnTheSystemsIncludePathChangesNothing) {
  write("cases/both.cu", "#include <cuComplex.h>\n" + read_file(path() / "cases/both.cu"));
  environment["CPLUS_INCLUDE_PATH"] = fs::exists(toolkit_folder() / "include/cuComplex.h")
                                          ? toolkit_folder() / "include"
                                          : fs::directory_iterator(toolkit_folder() / "targets")->path() / "include";
  add_axpy("own", R"-({run: "axpy_cpu(x, y, z)"})-");
  const Outcome outcome = run({"--device", "cpu"});
  EXPECT_EQ(outcome.verdicts({"device"}).at("cpu"), "pass") << outcome;
}

}  // namespace
}  // namespace warpcheck::kit
