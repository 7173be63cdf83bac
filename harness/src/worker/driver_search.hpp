#pragma once

#include <string>
#include <vector>

#include "model/device_info.hpp"

namespace warpcheck {

// Returns the words for the drivers whose libraries are installed in the usual places.
std::vector<std::string> installed_drivers();

// Returns a DeviceInfo that describes only the driver. A release is also looked for in the folders among `configured`.
// One that is in no folder may be the system's, which only starting that can tell. Throws a HostError if a folder lacks
// a library.
DeviceInfo find_driver(const std::string& word, const std::vector<std::string>& configured);

}  // namespace warpcheck
