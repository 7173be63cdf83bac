#pragma once

#include <vector>

#include "device/device.hpp"

namespace warpcheck {

// Copies of parts of a device's memory, kept on that device. Restoring from the host instead would leave a GPU idle
// between timed launches, and a launch from idle is slower.
class Snapshot {
 public:
  explicit Snapshot(Device& device) : device_(device) {}
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;
  ~Snapshot();

  void add(DeviceAddress address, std::uint64_t bytes);
  // Ignores a symbol that the loaded module lacks, such as shared memory or a variable of another arch of the build.
  void add_variable(const std::string& symbol);
  void restore();

 private:
  struct Part {
    DeviceAddress original;
    DeviceAddress copy;
    std::uint64_t bytes;
  };

  Device& device_;
  std::vector<Part> parts_;
};

}  // namespace warpcheck
