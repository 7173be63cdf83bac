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

// Finds a step up in time that lasts to the newest result: every time since the step must exceed a limit. The limit is
// the median of the 5 to 20 times before the step, plus the largest of 10%, 2 microseconds and twice their range. The
// range leaves out the slowest tenth of those times.
std::optional<Slowdown> find_slowdown(std::span<const double> newest_first);

// Returns false if find_slowdown cannot find a step within the first `slow` times, whichever older times are appended.
bool may_hold_slowdown(std::span<const double> newest_first, std::size_t slow);

// The times that noise explains.
struct TimeBand {
  double low_ms = 0;
  double high_ms = 0;
};

// Returns the band around a lane's newest time and its median, with find_slowdown's margin. With fewer than 5 times the
// noise is not known, and the band is a factor of 1.25 and 2 microseconds.
TimeBand band_around(std::span<const double> newest_first);

}  // namespace warpcheck
