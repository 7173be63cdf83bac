#pragma once

#include <optional>
#include <string>

#include "model/case.hpp"
#include "model/kernel.hpp"
#include "model/result.hpp"

namespace warpcheck {

// Explains why a GPU of this compute capability must refuse the launch. Returns nothing if it can run.
std::optional<Verdict> launch_obstacle(const Launch& launch, const KernelInfo& kernel, int cc);

// Describes the first of the case's `limits` that the kernel exceeds, if any. A figure that is
// unknown, as for PTX, exceeds no limit.
std::optional<Verdict> broken_limit(const Limits& limits, const KernelInfo& kernel);

}  // namespace warpcheck
