#pragma once

#include <string>

#include "device/gpu.hpp"

namespace warpcheck {

// Runs a known-good kernel, and says what was wrong with its answer; empty if nothing. Throws DeviceFault.
std::string run_health_kernel(Gpu& gpu, const DeviceInfo& info);

}  // namespace warpcheck
