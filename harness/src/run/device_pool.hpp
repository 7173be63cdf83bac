#pragma once

#include <deque>
#include <string>
#include <vector>

#include "plan/device_choice.hpp"
#include "run/station.hpp"

namespace warpcheck {

// The chosen devices of this host, each with its station.
class DevicePool {
 public:
  // Makes a pool with no devices.
  DevicePool() = default;
  // Returns once the devices are known, while their contexts are still being created. A driver error is recorded in
  // choice().gaps instead of being thrown.
  DevicePool(const std::vector<std::string>& wanted, const std::vector<std::string>& excluded);

  const DeviceChoice& choice() const { return choice_; }
  std::deque<Station>& stations() { return stations_; }

 private:
  DeviceChoice choice_;
  std::deque<Station> stations_;
};

}  // namespace warpcheck
