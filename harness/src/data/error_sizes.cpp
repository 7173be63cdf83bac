#include "data/error_sizes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "data/compare.hpp"
#include "data/element.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();

// An element passes if it is within any one bound, so the bound that it comes nearest to counts.
double excess_over(const Tolerance& tolerance, double abs, double rel, double ulp) {
  double excess = unbounded;
  if (tolerance.ulp > 0U) excess = ulp / static_cast<double>(*tolerance.ulp);
  if (tolerance.abs > 0) excess = std::min(excess, abs / *tolerance.abs);
  if (tolerance.rel > 0) excess = std::min(excess, rel / *tolerance.rel);
  const bool has_a_scale = tolerance.ulp > 0U || tolerance.abs > 0 || tolerance.rel > 0;
  return has_a_scale ? excess : tolerance.nmse ? abs : ulp;
}

std::string rounded_up(double amount) {
  const double digit = std::pow(10, std::floor(std::log10(amount)) - 1);
  return amount < std::numeric_limits<double>::min()
             ? fmt::format("{}", amount)
             : fmt::format("{:.3g}", (std::floor(amount / digit * (1 + 1e-9)) + 1) * digit);
}

}  // namespace

ErrorSizes ErrorSizes::of(ElementType type, const Tolerance& tolerance, std::span<const std::byte> got,
                          std::span<const std::byte> expected, std::uint64_t first) {
  ErrorSizes sizes{.worst = first};
  visit_element_type(type, [&]<class T>(T) {
    for (std::size_t n = 0; n < got.size() / sizeof(T); ++n) {
      const long double wanted = load_element<T>(expected.data(), n);
      const long double error = std::fabs(static_cast<long double>(load_element<T>(got.data(), n)) - wanted);
      if (std::isfinite(wanted)) sizes.squared_expected += wanted * wanted;
      const std::uint64_t ulp = error == 0 ? 0 : ulp_distance(type, &got[n * sizeof(T)], &expected[n * sizeof(T)]);
      if (ulp == 0) continue;
      ErrorSizes one{.not_finite = 1, .worst = first + n, .worst_excess = unbounded};
      if (std::isfinite(error)) {
        one = {static_cast<double>(error),
               static_cast<double>(error / std::fabs(wanted)),
               ulp,
               error * error,
               0,
               0,
               first + n};
        one.worst_excess = excess_over(tolerance, one.abs, one.rel, static_cast<double>(ulp));
      }
      sizes.merge(one);
    }
  });
  return sizes;
}

void ErrorSizes::merge(const ErrorSizes& later) {
  abs = std::max(abs, later.abs);
  rel = std::max(rel, later.rel);
  ulp = std::max(ulp, later.ulp);
  squared_error += later.squared_error;
  squared_expected += later.squared_expected;
  not_finite += later.not_finite;
  if (later.worst_excess <= worst_excess) return;
  worst = later.worst;
  worst_excess = later.worst_excess;
}

std::string ErrorSizes::text() const {
  return fmt::format("abs {:.3g}, rel {:.3g}, {} ULP, nmse {:.3g}", abs, rel, with_commas(ulp), nmse());
}

std::string ErrorSizes::advice() const {
  if (not_finite > 0)
    return fmt::format("no tolerance would pass, as {} a NaN or an infinity on one side",
                       counted(not_finite, "element") + (not_finite == 1 ? " has" : " have"));
  std::vector<std::string> settings{fmt::format("ulp: {}", ulp)};
  if (abs > 0 && std::isfinite(abs)) settings.push_back("abs: " + rounded_up(abs));
  if (rel > 0 && rel < 0.9) settings.push_back("rel: " + rounded_up(rel));
  if (nmse() > 0 && nmse() < 0.9) settings.push_back("nmse: " + rounded_up(nmse()));
  return "it would pass with " + join(settings, " or ");
}

}  // namespace warpcheck
