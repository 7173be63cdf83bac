#include "cpu/cpu_program.hpp"
#include "cpu/translation/cpu_flags.hpp"

namespace warpcheck {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(CpuLibrary, RunsAKernelFromAFileFullOfHostCode) {
  CpuProgram program(R"cuda(
    #include <cublas_v2.h>
    #include <cuda_runtime.h>
    #include <thrust/device_vector.h>
    #include "helpers.cuh"
    using namespace thrust;
    using thrust::device_vector;
    static cublasHandle_t handle;
    static const char* text = R"({ " <<< )";
    static_assert(sizeof(cudaDeviceProp) > 1'0, "}");

    class Scale {
     public:
      Scale(cudaStream_t stream) : factor_{1}, spare_(0) { cudaStreamSynchronize(stream); }
      __host__ __device__ explicit Scale(int factor) : factor_(factor), spare_{0} {}
      void print() const { warm_up<<<1, 1>>>(); }
      __device__ int operator()(int x) const;
      struct Inner { static void free() { cudaFree(0); } };
     private:
      int factor_, spare_;
    };
    __device__ int Scale::operator()(int x) const { return factor_ * x; }

    typedef struct { int low, high; } Range;
    enum class Side : char { left = '{', right };
    __device__ Range operator+(Range a, Range b) { return {a.low + b.low, a.high + b.high}; }
    __device__ float2 operator*(float2 a, float b) { return make_float2(a.x * b, a.y * b); }
    __device__ int twice(int);
    int twice(int x) { return 2 * x; }
    __device__ int (*pick[])(int) = {twice, plus_one};
    template <int N, bool Small = (N < 2)> struct Sum { static constexpr int value = N + Sum<N - 1>::value; };
    template <int N> struct Sum<N, true> { static constexpr int value = N; };
    constexpr auto cube(int x) noexcept -> int { return x * x * x; }

    extern "C" {
    __global__ void work(int* out) {
      const int handle = Scale(3)(5);
      out[0] = handle;
      out[1] = (Range{1, 2} + Range{3, 4}).high + (make_float2(1, 2) * 2).y;
      out[2] = pick[0](pick[1](3));
      out[3] = Sum<4>::value + cube(2) + int(Side::right);
      out[4] = 2 * abs(-2.5f) + FROM_FLAGS;
    }
    }

    template <class T> void work(device_vector<T>& data) { work<<<dim3(1), 1, 0, 0>>>(raw_pointer_cast(data.data())); }
    int main() try { cublasCreate(&handle); } catch (...) { return 1; })cuda");
  program.add_file("include/helpers.cuh", R"(
    static __device__ __noinline__ int plus_one(int x) { return x + 1; }
    inline void check(cudaError_t status) { puts(cudaGetErrorString(status)); })");
  program.instance.sources.flags = {"-Iinclude", "-DFROM_FLAGS=100", "-lcublas", "-O3"};
  EXPECT_THAT(program.run("work", {}, 5), ElementsAre(15, 10, 8, 10 + 8 + '|', 105));
}

TEST(CpuLibrary, AcceptsEachWayOfDeclaringSharedMemory) {
  CpuProgram program(R"(
    extern __shared__ int everywhere[];
    __shared__ int counter;
    template <class T> struct Dynamic {
      __device__ operator T*() { extern __shared__ __align__(16) unsigned char bytes[]; return (T*)bytes; }
    };
    namespace outer::inner {
    template <class T, int N> static __global__ void share(T* out) {
      static __shared__ T a[N][2], b;
      __shared__ alignas(16) struct { T x; } c;
      T __shared__ *pointer;
      T* dynamic = Dynamic<T>();
      if (threadIdx.x == 1) [=] { a[N - 1][1] = 1, b = 2, c.x = 3, counter = 4, everywhere[1] = 5, pointer = &b; }();
      __syncthreads();
      if (threadIdx.x == 0) *out = sizeof a * 1000000 + a[N - 1][1] + 10 * *pointer + 100 * c.x + 1000 * counter + 10000 * dynamic[1];
    }
    })");
  EXPECT_THAT(program.run("outer::inner::share<int, 3>", blocks_of(1, 2, 8), 1), ElementsAre(24'054'321));
}

TEST(CpuLibrary, LinksSeveralFiles) {
  CpuProgram program(R"(
    extern __constant__ int base;
    __device__ int mine();
    namespace { __global__ void norm(int* out) { __syncthreads(); out[threadIdx.x] = base + mine(); } })");
  program.add_file("other.cu", "__constant__ int base = 10; __device__ int mine() { return threadIdx.x; }");
  program.add_file("host.cpp", "#error only the host compiler reads this");
  program.instance.sources.files = {"other.cu", "host.cpp"};
  EXPECT_THAT(program.run("norm", blocks_of(1, 3), 3), ElementsAre(10, 11, 12));
}

TEST(CpuLibrary, RefusesWhatNeedsAGpuByItsLineAndRunsTheKernelsBesideIt) {
  CpuProgram program(R"(#include <mma.h>
    __device__ int lane() { int id; asm volatile("mov.u32 %0, %%laneid;" : "=r"(id)); return id; }
    __global__ void ptx(int* out) { *out = lane(); }
    __global__ void tensor(int*) { using namespace nvcuda; wmma::fragment<wmma::accumulator, 16, 16, 16, float> c; }
    __global__ void texture(cudaTextureObject_t t, float* out) { *out = tex1Dfetch<float>(t, 0); }
    __global__ void parent(int* out) { plain<<<1, 1>>>(out); }
    __global__ void arch(int* out) { *out = __CUDA_ARCH__; }
    __global__ void grid(int*) { cooperative_groups::this_grid().sync(); }
    __global__ void timed(long long* out) { *out = clock64(); }
    __global__ void lock_step(int*) { __shared__ int s[64]; volatile int* v = s; v[threadIdx.x] += v[threadIdx.x + 32]; }
    __global__ void library(int*) { cub::BlockReduce<int, 32>::TempStorage storage; }
    __global__ void lanes(int*) { cooperative_groups::coalesced_threads(); }
    __global__ void plain(int* out) {
    #if __CUDA_ARCH__ >= 700
      asm volatile("" ::: "memory");
      *out = 7;
    #endif
    })");
  const std::map<std::string, std::string> refusals{
      {"ptx", "2: inline PTX"},
      {"tensor", "4: a tensor core"},
      {"texture", "5: a texture"},
      {"parent", "6: a device-side launch"},
      {"arch", "7: the value of __CUDA_ARCH__"},
      {"grid", "8: a group larger than a block"},
      {"timed", "9: the GPU's clock"},
      {"lock_step", "10: volatile shared memory"},
      {"library", "11: a library"},
      {"lanes", "12: a coalesced group"},
  };
  for (const auto& [kernel, why] : refusals) {
    const Product product = program.build(kernel);
    EXPECT_EQ(product.failure, Cause::needs_gpu) << kernel;
    EXPECT_THAT(product.log, testing::StartsWith("case.yaml:" + why));
  }
  EXPECT_THAT(program.run("plain", {}, 1), ElementsAre(7));
}

TEST(CpuLibrary, RefusesAnUnknownFunctionByItsLineAndRunsTheKernelsBesideIt) {
  CpuProgram program(R"(__global__ void known(int* out) { *out = 1; }
    __global__ void odd(int* out) { __brkpt(); }
    __device__ int elsewhere(); __global__ void unlinked(int* out) { *out = elsewhere(); })");
  const Product odd = program.build("odd");
  EXPECT_EQ(odd.failure, Cause::needs_gpu);
  EXPECT_THAT(odd.log, AllOf(testing::StartsWith("case.yaml:2"), HasSubstr("__brkpt")));
  EXPECT_THAT(program.build("unlinked").log, AllOf(HasSubstr("case.yaml:3"), HasSubstr("elsewhere")));
  EXPECT_THAT(program.run("known", {}, 1), ElementsAre(1));
  EXPECT_THROW(program.load("absent"), DeviceFault);
}

TEST(CpuLibrary, TwoFilesMayHaveDifferentStructsOfOneName) {
  CpuProgram program("struct Params { int add; }; __global__ void first(Params) {}");
  program.add_file("second.cu", "struct Params { int times, add; }; __global__ void second(Params) {}");
  program.instance.sources.files = {"second.cu"};
  EXPECT_EQ(program.load("first").parameters.at(0).size, 4);
  EXPECT_EQ(program.load("second").parameters.at(0).size, 8);
}

TEST(CpuLibrary, IsSharedBetweenKernelsAndFollowsItsHeaders) {
  CpuProgram program(R"(
    #include "late.h"
    #ifndef VALUE
    #define VALUE 1
    #endif
    __global__ void first(int* out) { *out = VALUE; }
    template <int N> __global__ void second(int* out) { *out = N; })");
  program.instance.instantiations = std::make_shared<std::vector<std::string>>(1, "second<2>");
  EXPECT_THAT(program.run("first", {}, 1), ElementsAre(1));
  EXPECT_EQ(program.build("first").identity, program.build("second<2>").identity);
  program.add_file("late.h", "#define VALUE 3");
  EXPECT_THAT(program.run("first", {}, 1), ElementsAre(3));
}

TEST(CpuLibrary, TranslatesTheFlagsThatChangeTheSource) {
  const CpuFlags flags =
      translate_nvcc_flags({"-DA=1,B", "-D", "C=f(1\\,2)", "--include-path=x", "-isystem", "y", "-include", "cstdint",
                            "-std=c++20", "-Xcompiler", "-Wall,-DE", "-ftz=false", "-G"});
  EXPECT_THAT(flags.preprocessor, ElementsAre("-D", "A=1", "-D", "B", "-D", "C=f(1,2)", "-I", "x", "-I", "y",
                                              "-include", "cstdint", "-DE"));
  EXPECT_EQ(flags.dialect, "-std=gnu++20");
  EXPECT_FALSE(flags.refusal);
  for (const std::vector<std::string>& refused :
       {std::vector<std::string>{"--use_fast_math"}, {"-ftz=true"}, {"--ftz", "true"}, {"-optf", "more"}}) {
    EXPECT_TRUE(translate_nvcc_flags(refused).refusal) << refused[0];
  }
}

}  // namespace
}  // namespace warpcheck
