#pragma once

#include <cstdint>
#include <vector>

#include "history/store/lane_history.hpp"

namespace warpcheck {

struct FlakeRate {
  std::string_view name;  // of the case or the device
  std::uint64_t checked = 0;
  std::uint64_t flaky = 0;  // includes the passes that came on a framework's own retry
  // The number of single failures between two passes with nothing changed. A lane with only one flip is not counted.
  std::uint64_t flips = 0;

  double rate() const { return static_cast<double>(flaky + flips) / static_cast<double>(checked); }
};

// Lists only the cases and devices with a rate above zero, worst first.
struct Flakiness {
  std::vector<FlakeRate> by_case;
  std::vector<FlakeRate> by_device;
};

// Measures the rates over the last `runs` runs.
Flakiness measure_flakiness(const LaneHistory& history, std::size_t runs);

}  // namespace warpcheck
