#pragma once

#include <string>

#include "model/case.hpp"
#include "model/kernel.hpp"

namespace warpcheck {

// Explains why a GPU of this compute capability must refuse the launch. Returns an empty string if nothing is wrong.
std::string launch_obstacle(const Launch& launch, const KernelInfo& kernel, int cc);

// Describes the first of the case's `limits` that the kernel exceeds, or returns an empty string. A figure that is
// unknown, as for PTX, exceeds no limit.
std::string broken_limit(const Limits& limits, const KernelInfo& kernel);

}  // namespace warpcheck
