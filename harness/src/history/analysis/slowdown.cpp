#include "history/analysis/slowdown.hpp"

#include <algorithm>
#include <array>
#include <limits>

namespace warpcheck {
namespace {

constexpr std::size_t fewest_baseline_times = 5;
constexpr double timer_resolution_ms = 0.002;

Slowdown limit_after(std::span<const double> before) {
  std::array<double, most_baseline_times> sorted{};
  const std::size_t count = std::min(before.size(), sorted.size());
  std::ranges::sort(sorted.begin(), std::copy_n(before.begin(), count, sorted.begin()));
  const double median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
  const double range = sorted[count - 1 - count / 10] - sorted[0];
  const double margin = std::max({median * (least_slowdown - 1), timer_resolution_ms, 2 * range});
  return {.usual_ms = median, .limit_ms = median + margin};
}

}  // namespace

std::optional<Slowdown> find_slowdown(std::span<const double> newest_first) {
  std::optional<Slowdown> earliest;
  double fastest_since = std::numeric_limits<double>::infinity();
  for (std::size_t step = 1; step + fewest_baseline_times <= newest_first.size(); ++step) {
    fastest_since = std::min(fastest_since, newest_first[step - 1]);
    if (newest_first[step] >= fastest_since) {
      continue;
    }
    if (auto found = limit_after(newest_first.subspan(step)); fastest_since > found.limit_ms) {
      found.slow_results = step;
      earliest = found;
    }
  }
  return earliest;
}

bool may_hold_slowdown(std::span<const double> newest_first, std::size_t slow) {
  double fastest_since = std::numeric_limits<double>::infinity();
  for (std::size_t step = 1; step <= slow; ++step) {
    fastest_since = std::min(fastest_since, newest_first[step - 1]);
    // A slowdown needs a baseline median that is 10% below the slow times, and also twice the baseline's range below
    // them. So every baseline time but the slowest tenth must lie below the middle of that 10% gap.
    const double middle = (fastest_since + fastest_since / least_slowdown) / 2;
    const auto before = newest_first.subspan(step, std::min(newest_first.size() - step, most_baseline_times));
    const std::size_t above = std::ranges::count_if(before, [&](double time) { return time > middle; });
    if (above <= most_baseline_times / 10) return true;
  }
  return false;
}

TimeBand band_around(std::span<const double> newest_first) {
  constexpr double widest_noise = 1.25;
  const double newest = newest_first.front();
  if (newest_first.size() < fewest_baseline_times)
    return {(newest - timer_resolution_ms) / widest_noise, newest * widest_noise + timer_resolution_ms};
  const Slowdown usual = limit_after(newest_first);
  const double margin = usual.limit_ms - usual.usual_ms;
  return {std::min(newest, usual.usual_ms) - margin, std::max(newest, usual.usual_ms) + margin};
}

}  // namespace warpcheck
