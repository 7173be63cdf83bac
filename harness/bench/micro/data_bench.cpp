// Comparison and generation on one core, beside memcmp and the standard library's generator.
#include <benchmark/benchmark.h>

#include <cstring>
#include <random>
#include <vector>

#include "data/compare.hpp"
#include "data/generate.hpp"
#include "data/literal.hpp"

namespace warpcheck {
namespace {

constexpr std::size_t chunk_bytes = 256 << 10;

ValueSource one_to_hundred(ValueSource::Kind kind, ElementType type) {
  return {.kind = kind, .literals = parse_literal(type, "1") + parse_literal(type, "100")};
}

std::vector<std::byte> sample_chunk(ElementType type) {
  std::vector<std::byte> chunk(chunk_bytes);
  generate(one_to_hundred(ValueSource::Kind::uniform, type), type, 0, chunk);
  return chunk;
}

template <class Work>
void measure_chunks(benchmark::State& state, Work work) {
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(work());
    benchmark::ClobberMemory();
  }
  state.SetBytesProcessed(state.iterations() * static_cast<std::int64_t>(chunk_bytes));
}

void compare_baseline_memcmp(benchmark::State& state) {
  const auto expected = sample_chunk(ElementType::f32);
  const auto got = sample_chunk(ElementType::f32);
  measure_chunks(state, [&] { return std::memcmp(got.data(), expected.data(), chunk_bytes); });
}

void compare_equal(benchmark::State& state) {
  const auto expected = sample_chunk(ElementType::f32);
  const auto got = sample_chunk(ElementType::f32);
  measure_chunks(state, [&] { return compare(ElementType::f32, {}, got, expected, 0); });
}

void compare_all_one_ulp_off(benchmark::State& state, ElementType type, Tolerance tolerance) {
  const auto expected = sample_chunk(type);
  auto got = expected;
  for (std::size_t at = 0; at < chunk_bytes; at += size_of(type)) got[at] ^= std::byte{1};
  measure_chunks(state, [&] { return compare(type, tolerance, got, expected, 0); });
}

void generate_baseline_mt19937(benchmark::State& state) {
  std::vector<float> chunk(chunk_bytes / sizeof(float));
  std::mt19937 engine;
  std::uniform_real_distribution<float> uniform(1, 100);
  measure_chunks(state, [&] {
    for (float& value : chunk) value = uniform(engine);
    return chunk.data();
  });
}

void generate_chunk(benchmark::State& state, ValueSource::Kind kind, ElementType type) {
  std::vector<std::byte> chunk(chunk_bytes);
  const ValueSource source = one_to_hundred(kind, type);
  measure_chunks(state, [&] {
    generate(source, type, 0, chunk);
    return chunk.data();
  });
}

BENCHMARK(compare_baseline_memcmp);
BENCHMARK(compare_equal);
BENCHMARK_CAPTURE(compare_all_one_ulp_off, int_exact, ElementType::i32, Tolerance{});
BENCHMARK_CAPTURE(compare_all_one_ulp_off, float_exact, ElementType::f32, Tolerance{});
BENCHMARK_CAPTURE(compare_all_one_ulp_off, float_ulp, ElementType::f32, Tolerance{.ulp = 2});
BENCHMARK_CAPTURE(compare_all_one_ulp_off, float_rel, ElementType::f32, Tolerance{.rel = 1e-5});
BENCHMARK_CAPTURE(compare_all_one_ulp_off, double_ulp, ElementType::f64, Tolerance{.ulp = 2});
BENCHMARK_CAPTURE(compare_all_one_ulp_off, half_ulp, ElementType::f16, Tolerance{.ulp = 2});
BENCHMARK_CAPTURE(compare_all_one_ulp_off, half_rel, ElementType::f16, Tolerance{.rel = 1e-2});

BENCHMARK(generate_baseline_mt19937);
BENCHMARK_CAPTURE(generate_chunk, float_uniform, ValueSource::Kind::uniform, ElementType::f32);
BENCHMARK_CAPTURE(generate_chunk, float_bits, ValueSource::Kind::bits, ElementType::f32);
BENCHMARK_CAPTURE(generate_chunk, float_edges, ValueSource::Kind::edges, ElementType::f32);
BENCHMARK_CAPTURE(generate_chunk, float_fill, ValueSource::Kind::fill, ElementType::f32);
BENCHMARK_CAPTURE(generate_chunk, double_uniform, ValueSource::Kind::uniform, ElementType::f64);
BENCHMARK_CAPTURE(generate_chunk, half_uniform, ValueSource::Kind::uniform, ElementType::f16);
BENCHMARK_CAPTURE(generate_chunk, int_uniform, ValueSource::Kind::uniform, ElementType::i32);

}  // namespace
}  // namespace warpcheck
