// The CPU run against the plain loops that do the same work. `times_plain` is the ratio of their best wall times.
#include <benchmark/benchmark.h>

#include <algorithm>
#include <string>
#include <vector>

#include "cpu/execution/cpu_device.hpp"
#include "cpu/translation/cpu_library.hpp"
#include "device/device.hpp"

namespace warpcheck {
namespace {

constexpr std::uint32_t cpu_run_threads = 1 << 20;
constexpr std::uint32_t cpu_run_block = 256;

constexpr const char* cpu_run_source = R"(
  __global__ void scale_and_add(const float* x, float* y, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) y[i] = 0.5f * x[i] + y[i];
  }
  __global__ void shared_sums(const float* x, float* y, int n) {
    __shared__ float partial[256];
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    partial[threadIdx.x] = i < n ? x[i] : 0;
    __syncthreads();
    for (int step = 128; step > 0; step /= 2) {
      if (threadIdx.x < step) partial[threadIdx.x] += partial[threadIdx.x + step];
      __syncthreads();
    }
    if (threadIdx.x == 0) y[blockIdx.x] = partial[0];
  }
  __global__ void shuffled_sums(const float* x, float* y, int n) {
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = i < n ? x[i] : 0;
    for (int step = 16; step > 0; step /= 2) sum += __shfl_down_sync(~0U, sum, step);
    if (threadIdx.x % 32 == 0) atomicAdd(&y[blockIdx.x], sum);
  })";

[[gnu::noinline]] void plain_scale_and_add(const float* x, float* y, std::uint32_t n) {
  for (std::uint32_t i = 0; i < n; ++i) y[i] = 0.5F * x[i] + y[i];
}

[[gnu::noinline]] void plain_sums(const float* x, float* y, std::uint32_t n) {
  for (std::uint32_t i = 0; i < n; ++i) y[i / cpu_run_block] += x[i];
}

template <class T>
std::string bytes_of_argument(T value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

Product build_cpu_run_source(const std::string& kernel, const TempFolder& folder) {
  const Cache cache(folder.path());
  Compilers compilers(cache, Seconds(60));
  Case instance{.file = folder / "case.yaml", .sources = {.source = Code{cpu_run_source, {"case.yaml"}}}};
  instance.launches = {{.kernel = kernel}};
  return build_cpu_library(instance, compilers);
}

void cpu_run(benchmark::State& state, const char* name, void (*plain)(const float*, float*, std::uint32_t)) {
  const TempFolder folder;
  const auto device = open_cpu_device();
  device->load({{read_blob(build_cpu_run_source(name, folder).files.at(std::string(cpu_library_file)))}});
  const Kernel kernel = device->kernel(name);
  const LaunchShape shape{.grid = {cpu_run_threads / cpu_run_block, 1, 1}, .block = {cpu_run_block, 1, 1}};
  const std::vector<float> x(cpu_run_threads, 1);
  std::vector<float> y(cpu_run_threads);
  std::vector<float> plain_y(cpu_run_threads);
  const std::vector arguments{bytes_of_argument(x.data()), bytes_of_argument(y.data()),
                              bytes_of_argument(cpu_run_threads)};

  Seconds in_kernel = Seconds::max();
  Seconds in_plain = Seconds::max();
  for ([[maybe_unused]] auto iteration : state) {
    std::ranges::fill(y, 0);
    const Clock::time_point start = Clock::now();
    device->launch(kernel, shape, arguments);
    const Seconds taken = Clock::now() - start;
    state.SetIterationTime(taken.count());
    in_kernel = std::min(in_kernel, taken);

    std::ranges::fill(plain_y, 0);
    std::uint32_t unknown_count = cpu_run_threads;
    benchmark::DoNotOptimize(unknown_count);
    const Clock::time_point plain_start = Clock::now();
    plain(x.data(), plain_y.data(), unknown_count);
    in_plain = std::min<Seconds>(in_plain, Clock::now() - plain_start);
  }
  if (y != plain_y) state.SkipWithError("the kernel and the loop disagree");
  state.counters["times_plain"] = in_kernel / in_plain;
  state.counters["cores"] = core_count();
}

void cpu_build(benchmark::State& state) {
  for ([[maybe_unused]] auto iteration : state) {
    const TempFolder folder;
    if (!build_cpu_run_source("shared_sums", folder).built()) state.SkipWithError("it did not build");
  }
}

BENCHMARK_CAPTURE(cpu_run, element_wise, "scale_and_add", plain_scale_and_add)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(cpu_run, shared_reduction, "shared_sums", plain_sums)->UseManualTime()->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(cpu_run, shuffle_reduction, "shuffled_sums", plain_sums)
    ->UseManualTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK(cpu_build)->UseRealTime()->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace warpcheck
