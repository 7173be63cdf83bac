#pragma once

#include <optional>
#include <span>

namespace warpcheck {

// No time within this factor of a lane's usual time is a slowdown.
inline constexpr double least_slowdown = 1.1;
inline constexpr std::size_t most_baseline_times = 20;

struct Slowdown {
  std::size_t slow_results = 0;
  double usual_ms = 0;
  double limit_ms = 0;
};

// Finds a step up that lasts to the newest time. The 5 to 20 times before the step set the limit:
// their median plus the largest of 10%, 2 microseconds and twice their range, leaving the slowest
// tenth out of the range. Every time since must be above it.
std::optional<Slowdown> find_slowdown(std::span<const double> newest_first);

// Whether a step within the first `slow` times could still be found, whatever older times follow these.
bool may_hold_slowdown(std::span<const double> newest_first, std::size_t slow);

}  // namespace warpcheck
