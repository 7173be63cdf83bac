#pragma once

#include <memory>

#include "device/device.hpp"
#include "model/device_info.hpp"

namespace warpcheck {

DeviceInfo host_as_device();

// Returns a device that runs kernels on the host, from a library that build_cpu_library() made.
std::unique_ptr<Device> open_cpu_device();

}  // namespace warpcheck
