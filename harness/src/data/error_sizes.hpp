#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>

#include "model/datum.hpp"

namespace warpcheck {

// How far values are from the expected ones, by each measure that a tolerance can bound. Measuring is much slower than
// compare(), so it is done only for `nmse` and to explain a failure.
struct ErrorSizes {
  // These are over all elements that are finite on both sides.
  double abs = 0;
  double rel = 0;
  std::uint64_t ulp = 0;
  long double squared_error = 0;
  long double squared_expected = 0;
  std::uint64_t not_finite = 0;  // the NaNs and infinities that are wrong, or missing

  // The element that exceeds the tolerance by the largest factor; the first on a tie.
  std::uint64_t worst = 0;
  double worst_excess = 0;

  static ErrorSizes of(ElementType type, const Tolerance& tolerance, std::span<const std::byte> got,
                       std::span<const std::byte> expected, std::uint64_t first);
  void merge(const ErrorSizes& later);

  // The normalised mean squared error is the sum of squared errors over that of the squared expected values.
  double nmse() const { return squared_error == 0 ? 0 : static_cast<double>(squared_error / squared_expected); }
  // "abs 0.25, rel 0.0013, 4,096 ULP, nmse 2.1e-09"
  std::string text() const;
  // Names the smallest settings that would each let the values pass, or says why there is none.
  std::string advice() const;
};

}  // namespace warpcheck
