// Loading 1,000 small cases, beside yaml-cpp doing nothing but parse them.
#include <benchmark/benchmark.h>
#include <fmt/format.h>
#include <yaml-cpp/yaml.h>

#include "spec/project.hpp"
#include "support/files.hpp"

namespace warpcheck {
namespace {

const Config& thousand_cases() {
  static const TempFolder folder;
  static const Config config = [] {
    for (int n = 0; n < 1000; ++n) {
      write_file(folder / fmt::format("case-{}.yaml", n), fmt::format(R"(description: Adds a number to each element.
source: |
  __global__ void add(const int* x, int* y, int n) {{ y[threadIdx.x] = x[threadIdx.x] + n; }}
buffers:
  x: {{type: int, count: 256, random: [-1000, 1000]}}
  y: {{type: int, count: 256}}
launch: {{kernel: add, block: 256, args: [x, y, {0}]}}
expect:
  y: {{expr: "x[i] + {0}"}}
)",
                                                                      n));
    }
    return Config{.cases = {folder.path()}};
  }();
  return config;
}

void load_baseline_yaml_cpp(benchmark::State& state) {
  const fs::path& folder = thousand_cases().cases.front();
  while (state.KeepRunning()) {
    for (const auto& entry : fs::directory_iterator(folder)) benchmark::DoNotOptimize(YAML::LoadFile(entry.path()));
  }
}

void load_from_thousand(benchmark::State& state, const std::vector<std::string>& wanted) {
  const Config& config = thousand_cases();
  while (state.KeepRunning()) benchmark::DoNotOptimize(load_cases(config, wanted));
}

BENCHMARK(load_baseline_yaml_cpp)->Unit(benchmark::kMillisecond)->UseRealTime();
BENCHMARK_CAPTURE(load_from_thousand, all, {})->Unit(benchmark::kMillisecond)->UseRealTime();
BENCHMARK_CAPTURE(load_from_thousand, one, {"case-500"})->Unit(benchmark::kMillisecond)->UseRealTime();

}  // namespace
}  // namespace warpcheck
