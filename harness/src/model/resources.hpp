#pragma once

#include <string>

#include "model/case.hpp"
#include "model/kernel.hpp"

namespace warpcheck {

// Why a GPU of this compute capability must refuse the launch; empty if it need not.
std::string launch_obstacle(const Launch& launch, const KernelInfo& kernel, int cc);

// Which of the case's ceilings the kernel breaks; empty if none. What is not known of the kernel breaks none.
std::string broken_limit(const Limits& limits, const KernelInfo& kernel);

}  // namespace warpcheck
