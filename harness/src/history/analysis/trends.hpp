#pragma once

#include <vector>

#include "history/analysis/regressions.hpp"

namespace warpcheck {

struct ResourceUse {
  std::optional<std::int64_t> registers;
  std::optional<std::int64_t> spill_bytes;

  bool has_more_registers_than(const ResourceUse& other) const {
    return registers && other.registers && (*registers - 1) / 8 > (*other.registers - 1) / 8;
  }
  bool spills_more_than(const ResourceUse& other) const { return other.spill_bytes && spill_bytes > other.spill_bytes; }
  bool exceeds(const ResourceUse& other) const { return has_more_registers_than(other) || spills_more_than(other); }
};

// Returns the `time` and `resources` regressions of the chosen lanes. See slowdown.hpp for the rule on time. Resources
// regress if spills grow, or if the kernel needs another block of 8 registers, the unit that a GPU allocates.
std::vector<Regression> find_trend_regressions(const LaneHistory& history);

}  // namespace warpcheck
