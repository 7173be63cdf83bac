#pragma once

#include <string>
#include <vector>

#include "model/device_info.hpp"

namespace warpcheck {

struct DeviceChoice {
  std::vector<DeviceInfo> devices;
  std::vector<std::string> gaps;  // a message for each requested device that is missing
  bool fell_back_to_cpu = false;
  bool has_lost_gpus = false;  // it fell back although a driver is installed, which `gaps` tells
};

bool asks_for_gpus(const std::vector<std::string>& wanted);

// Each word of `wanted` and `excluded` is auto, gpu, cpu, an index, a UUID or its prefix, or a glob on the name or
// UUID.
DeviceChoice choose_devices(const std::vector<DeviceInfo>& gpus, const std::vector<std::string>& wanted,
                            const std::vector<std::string>& excluded);

}  // namespace warpcheck
