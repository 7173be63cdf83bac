#include "toolchain/kernel_build.hpp"

#include <gmock/gmock.h>

#include <cstdlib>

#include "toolchain/compiled_code.hpp"
#include "toolchain/image.hpp"
#include "toolchain/toolkit_search.hpp"

namespace warpcheck {
namespace {

class RealNvcc : public testing::Test {
 protected:
  Product compile(const std::string& source, const char* target) {
    instance.file = folder / "case.yaml";
    instance.sources.source = Code{source, {}};
    Compilers compilers(cache, Seconds(300));
    toolkit = choose_toolkits({{.path = find_program("nvcc").value()}}, {}, compilers.builds).toolkits.at(0);
    return build_kernels(instance, toolkit, parse_target(target), compilers);
  }

  KernelBuild build(const std::string& source, const char* target) {
    const Product product = compile(source, target);
    EXPECT_TRUE(product.built()) << product.log;
    return read_kernel_build(product, archs_of(parse_target(target), toolkit), *instance.instantiations);
  }

  static const KernelInfo& kernel(const CompiledCode& code, const std::string& name) {
    if (code.kernels_by_name.count(name) != 1) throw std::out_of_range(name);
    return code.kernels[code.kernels_by_name.find(name)->second];
  }

  TempFolder folder;
  Cache cache{folder / "cache"};
  Case instance;
  Toolkit toolkit;
};

}  // namespace

TEST_F(RealNvcc, MachineCodeAndPtxTellTheSameOfAKernel) {
  instance.instantiations = std::make_shared<std::vector<std::string>>(1, "ns::scale<Real>");
  instance.sources.files = {"other.cu"};
  write_file(folder / "other.cu", "extern \"C\" __global__ void plain(int) {}");
  const KernelBuild built = build(R"(
      using Real = float;
      struct Pair { char a; double b; };
      namespace { __constant__ int bias; }
      namespace ns {
      template <class T, int N = 4> static __global__ void __launch_bounds__(96) scale(T* x, Pair, short) { *x = N * bias; }
      })",
                                  "sm_80+compute_80");
  for (const CompiledCode& code : built.code) {
    const KernelInfo scale = kernel(code, "ns::scale<Real>");
    EXPECT_EQ(scale.name, "ns::scale<float, 4>");
    EXPECT_EQ(scale.max_threads, 96);
    EXPECT_THAT(scale.parameters, testing::ElementsAre(testing::FieldsAre(8, "float*"), testing::FieldsAre(16, "Pair"),
                                                       testing::FieldsAre(2, "short")));
    EXPECT_EQ(scale.registers.has_value(), code.arch.form == Arch::Form::machine_code);
    EXPECT_THAT(kernel(code, "plain").parameters, testing::ElementsAre(testing::FieldsAre(4, "")));
    EXPECT_EQ(code.symbols_by_name.count("bias"), 1U);
  }
}

TEST_F(RealNvcc, CodeHashCoversLiteralsButNotNames) {
  const KernelBuild built = build(R"(
      __global__ void a(double* x) { *x = *x * 1.2345678901 + 9.87654321; }
      __global__ void renamed(double* y) { *y = *y * 1.2345678901 + 9.87654321; }
      __global__ void other(double* x) { *x = *x * 1.2345678902 + 9.87654321; })",
                                  "sm_80");
  EXPECT_EQ(kernel(built.code[0], "a").code_hash, kernel(built.code[0], "renamed").code_hash);
  EXPECT_NE(kernel(built.code[0], "a").code_hash, kernel(built.code[0], "other").code_hash);
}

TEST_F(RealNvcc, AKernelsSpillsAreItsOwnAndThoseOfWhatItCalls) {
  for (const char* separately : {"-rdc=false", "-rdc=true"}) {
    instance.sources.flags = {"-maxrregcount=32", separately};
    const KernelBuild built = build(R"(
        template <int N> __device__ __noinline__ float heavy(float* p) {
          float kept[N], sum = 0;
          for (int i = 0; i < N; ++i) kept[i] = p[i];
          __syncthreads();
          for (int i = 0; i < N; ++i) sum = sum * kept[i] + p[N + i];
          return sum;
        }
        __device__ __noinline__ float middle(float* p) { return heavy<50>(p) + 1; }
        __device__ float (*table[])(float*) = {heavy<60>, heavy<61>};
        __global__ void first(float* p) { *p = 1; }
        __global__ void calls(float* p) { *p = middle(p); }
        __global__ void points(float* p, int n) { *p = table[n](p); }
        __global__ void last(float* p) { *p = 2; })",
                                    "sm_80");
    for (const char* name : {"calls", "points"}) EXPECT_GT(kernel(built.code[0], name).spill_bytes, 0) << separately;
    for (const char* name : {"first", "last"}) EXPECT_EQ(kernel(built.code[0], name).spill_bytes, 0) << separately;
  }
}

TEST_F(RealNvcc, ACutOffImageIsRefused) {
  for (const char* target : {"sm_80", "sm_80+compute_80"}) {
    const std::string image = build("__global__ void k(int* x) { *x = 1; }", target).files.at("image");
    for (std::size_t size = 0; size < image.size(); size += 7)
      EXPECT_THROW(read_image(image.substr(0, size)), HostError) << size;
  }
}

TEST_F(RealNvcc, AHeaderThatOnlyDeviceCodeReadsIsNoStaleHit) {
  const std::string source = "#if __CUDA_ARCH__ == 800\n#include \"device.h\"\n#endif\n__global__ void k() {}";
  for (const char* target : {"sm_80", "sm_80+sm_86"}) {
    write_file(folder / "device.h", "");
    EXPECT_EQ(compile(source, target).identity, compile(source, target).identity);
    write_file(folder / "device.h", "broken");
    EXPECT_FALSE(compile(source, target).built());
  }
}

TEST_F(RealNvcc, TheEnvironmentsFlagsAreNoStaleHit) {
  const std::string source = "#ifdef BREAK\nbroken\n#endif\n__global__ void k() {}";
  EXPECT_TRUE(compile(source, "sm_80").built());
  setenv("NVCC_APPEND_FLAGS", "-DBREAK", 1);
  const Product broken = compile(source, "sm_80");
  const Product again = compile(source, "sm_80");
  unsetenv("NVCC_APPEND_FLAGS");
  EXPECT_EQ(broken.failure, Cause::build);
  EXPECT_EQ(again.identity, broken.identity) << "a failure is cached too";
}

TEST(Toolkits, AMissingOneIsAGap) {
  const TempFolder folder;
  const Cache cache(folder.path());
  BuildCache builds(cache);
  const ToolkitChoice choice = choose_toolkits({{.version = "1.1"}, {.path = folder / "nothing"}}, {}, builds);
  EXPECT_TRUE(choice.toolkits.empty());
  EXPECT_THAT(choice.gaps,
              testing::ElementsAre("toolkit 1.1 is not installed", testing::StartsWith("there is no toolkit at")));
}

}  // namespace warpcheck
