#include "reference/weak_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "data/compare.hpp"
#include "data/generate.hpp"
#include "model/result.hpp"

namespace warpcheck {
namespace {

// Returns whether these values would pass only thanks to the tolerance. A source without values stands for zeros.
bool passes_by_tolerance(const ValueSource& values, const Datum& datum) {
  constexpr std::uint64_t step = 1024;
  bool differs = false;
  std::vector<std::byte> expected;
  for (std::uint64_t first = 0; first < datum.count; first += step) {
    expected.resize(std::min(step, datum.count - first) * size_of(datum.type));
    std::vector<std::byte> got(expected.size());
    generate(datum.expect.values, datum.type, first, expected);
    if (values.kind != ValueSource::Kind::none) generate(values, datum.type, first, got);
    const Comparison comparison = compare(datum.type, datum.expect.tolerance, got, expected, first);
    if (comparison.differing > 0) return false;
    differs = differs || comparison.max_ulp > 0;
  }
  return differs;
}

}  // namespace

std::string warning_of_weak_checks(const std::vector<Datum>& data) {
  for (const Datum& datum : data) {
    const Expectation& expect = datum.expect;
    if (expect.kind != Expectation::Kind::values || !expect.tolerance.bounds_elements() || expect.tolerance.nmse)
      continue;
    const char* idle = passes_by_tolerance({}, datum)                                        ? "zeros"
                       : datum.has_own_values() && passes_by_tolerance(datum.initial, datum) ? "its initial values"
                                                                                             : nullptr;
    if (idle != nullptr)
      return fmt::format("{}the tolerance of {} is so wide that {} would pass", warning_mark, datum.name, idle);
  }
  return {};
}

}  // namespace warpcheck
