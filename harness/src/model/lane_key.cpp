#include "model/lane_key.hpp"

#include <algorithm>

#include "support/text.hpp"

namespace warpcheck {

std::vector<std::string> Slot::words() const {
  std::vector<std::string> axes{toolkit, arch, device, driver_name.empty() ? "" : "driver-" + driver_name};
  std::erase(axes, "");
  return axes;
}

std::string Slot::text() const { return join(words(), " "); }

bool Slot::is_on_any(const std::vector<DeviceInfo>& devices) const {
  return std::ranges::any_of(devices, [&](const DeviceInfo& other) { return is_on(other); });
}

void place_on(const DeviceInfo& device, Result& result) {
  result.device = device.id;
  result.device_name = device.name;
  result.cc = device.cc_text();
  result.driver = device.driver;
  result.kernel_driver = device.kernel_driver;
  result.driver_name = device.driver_name;
}

Result lane_fields_of(const Result& result) {
  return {.case_name = result.case_name,
          .test = result.test,
          .case_hash = result.case_hash,
          .toolkit = result.toolkit,
          .toolkit_version = result.toolkit_version,
          .arch = result.arch,
          .device = result.device,
          .device_name = result.device_name,
          .cc = result.cc,
          .driver = result.driver,
          .kernel_driver = result.kernel_driver,
          .driver_name = result.driver_name};
}

}  // namespace warpcheck
