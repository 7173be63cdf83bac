#include "data/weak_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "data/compare.hpp"
#include "data/error_sizes.hpp"
#include "data/generate.hpp"

namespace warpcheck {
namespace {

// Returns how far these values are from the expected ones, if they differ and would still pass. A source without values
// stands for zeros.
std::optional<ErrorSizes> errors_that_pass(const ValueSource& values, const Datum& datum) {
  constexpr std::uint64_t longest_step = 1 << 18;
  const Expectation& expect = datum.expect;
  const std::size_t size = size_of(datum.type);
  ErrorSizes errors;
  // The first elements nearly always settle it.
  for (std::uint64_t first = 0, step = 0; first < datum.count; first += step) {
    step = std::clamp<std::uint64_t>(first, 1024, longest_step);
    std::vector<std::byte> chosen(std::min(step, datum.count - first), std::byte{1});
    std::vector<std::byte> expected(chosen.size() * size);
    std::vector<std::byte> got(expected.size());
    generate(expect.values, datum.type, first, expected);
    if (values.kind != ValueSource::Kind::none) generate(values, datum.type, first, got);
    if (expect.where) generate(expect.mask, ElementType::boolean, first, chosen);
    for (std::size_t n = 0; expect.where && n < expected.size(); ++n) {
      if (chosen[n / size] == std::byte{0}) expected[n] = got[n] = std::byte{0};
    }
    if (compare(datum.type, expect.tolerance, got, expected, first).differing > 0) return std::nullopt;
    errors.merge(ErrorSizes::of(datum.type, expect.tolerance, got, expected, first));
  }
  const bool fails_as_a_whole = expect.tolerance.nmse && errors.nmse() > *expect.tolerance.nmse;
  return errors.ulp == 0 || fails_as_a_whole ? std::nullopt : std::optional(errors);
}

Verdict weak_check(const Datum& datum, const ErrorSizes& errors, std::string_view idle, std::string_view exact) {
  return Verdict::unknown(
      Cause::reference,
      fmt::format("the tolerance of {} is so wide that {} would pass: no expected value is more than {:.3g} away\n"
                  "use a tolerance such as `abs: {:.1g}` alone, or expect {} if that is the right answer",
                  datum.name, idle, errors.abs, errors.abs / 100, exact));
}

}  // namespace

Verdict refuse_weak_checks(const std::vector<Datum>& data) {
  for (const Datum& datum : data) {
    const Tolerance& tolerance = datum.expect.tolerance;
    if (datum.expect.kind != Expectation::Kind::values || tolerance.is_exact()) continue;
    // Zeros have an nmse of 1, which no case may allow.
    if (const auto errors = tolerance.nmse ? std::nullopt : errors_that_pass({}, datum))
      return weak_check(datum, *errors, "zeros", "`fill: 0`");
    if (const auto errors = datum.has_own_values() ? errors_that_pass(datum.initial, datum) : std::nullopt)
      return weak_check(datum, *errors, "its initial values", "those");
  }
  return Verdict::pass();
}

}  // namespace warpcheck
