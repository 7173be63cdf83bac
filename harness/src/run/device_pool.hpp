#pragma once

#include <deque>
#include <string>
#include <vector>

#include "model/config.hpp"
#include "plan/device_choice.hpp"
#include "run/station.hpp"

namespace warpcheck {

// The chosen devices of this host, each with its station. A GPU is here once for each driver.
class DevicePool {
 public:
  // Makes a pool with no devices.
  DevicePool() = default;
  // Returns once the devices are known, while their contexts are still being created. A driver error is recorded in
  // choice().gaps instead of being thrown.
  // Devices and drivers that the selection leaves open are the config's.
  DevicePool(const Config& config, const Selection& selection);

  const DeviceChoice& choice() const { return choice_; }
  std::deque<Station>& stations() { return stations_; }

 private:
  void add_devices(const DeviceInfo& driver, std::unique_ptr<Worker> scout, const Selection& selection);

  DeviceChoice choice_;
  std::deque<Station> stations_;
};

// Returns the words of --driver, or else the config's. Throws an InputError if one can be no driver.
std::vector<std::string> drivers_chosen(const Config& config, const Selection& selection);

}  // namespace warpcheck
