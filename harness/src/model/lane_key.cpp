#include "model/lane_key.hpp"

#include "support/text.hpp"

namespace warpcheck {

std::vector<std::string> Slot::words() const {
  std::vector<std::string> axes{toolkit, arch, device};
  std::erase(axes, "");
  return axes;
}

std::string Slot::text() const { return join(words(), " "); }

void place_on(const DeviceInfo& device, Result& result) {
  result.device = device.id;
  result.device_name = device.name;
  result.cc = device.cc_text();
  result.driver = device.driver;
}

Result lane_fields_of(const Result& result) {
  return {.case_name = result.case_name,
          .case_hash = result.case_hash,
          .toolkit = result.toolkit,
          .toolkit_version = result.toolkit_version,
          .arch = result.arch,
          .device = result.device,
          .device_name = result.device_name,
          .cc = result.cc,
          .driver = result.driver};
}

}  // namespace warpcheck
