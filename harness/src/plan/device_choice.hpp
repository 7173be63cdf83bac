#pragma once

#include <string>
#include <vector>

#include "model/device_info.hpp"

namespace warpcheck {

struct DeviceChoice {
  std::vector<DeviceInfo> devices;
  std::vector<std::string> gaps;  // those that were asked for and are missing
  bool fell_back_to_cpu = false;
};

bool asks_for_gpus(const std::vector<std::string>& wanted);

// Each word is auto, gpu, cpu, an index, a UUID or the start of one, or a glob on the name.
DeviceChoice choose_devices(const std::vector<DeviceInfo>& gpus, const std::vector<std::string>& wanted,
                            const std::vector<std::string>& excluded);

}  // namespace warpcheck
