#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "hunt/generator/random_kernel.hpp"

namespace warpcheck {

// Returns the index of the first of these kernels that still fails, if any does.
using FirstFailing = std::function<std::optional<std::size_t>(const std::vector<RandomKernel>& candidates)>;

// Returns a simpler kernel that still fails, or nullopt if no one step leads to any. Since each step only rearranges
// operations that are defined for all values, it cannot bring in undefined behaviour.
std::optional<RandomKernel> shrunk_once(const RandomKernel& kernel, const FirstFailing& first_failing);

}  // namespace warpcheck
