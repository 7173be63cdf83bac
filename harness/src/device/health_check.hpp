#pragma once

#include <string>

#include "device/gpu.hpp"

namespace warpcheck {

// Runs a known-good kernel. Returns a complaint if its answer is wrong, or else an empty string. Throws DeviceFault if
// a CUDA call fails.
std::string run_health_kernel(Gpu& gpu);

}  // namespace warpcheck
