#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <vector>

namespace warpcheck {

// Returns a simpler kernel that still fails, or nullopt if no one step leads to any. `first_failing` gets a span of
// candidates, and returns the index of the first that fails, if any does.
template <class Kernel>
std::optional<Kernel> shrunk_once(const Kernel& kernel, const auto& first_failing) {
  // One compile takes this many for little more than the price of one.
  constexpr std::size_t batch = 64;
  const std::vector<Kernel> candidates = simpler_than(kernel);
  for (std::size_t first = 0; first < candidates.size(); first += batch) {
    const std::span<const Kernel> some(&candidates[first], std::min(batch, candidates.size() - first));
    if (const std::optional<std::size_t> failing = first_failing(some)) return some[*failing];
  }
  return std::nullopt;
}

}  // namespace warpcheck
