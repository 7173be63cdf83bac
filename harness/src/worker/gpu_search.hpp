#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "worker/worker.hpp"

namespace warpcheck {

struct FoundGpus {
  std::vector<DeviceInfo> gpus;
  std::map<int, std::string> faults;  // by index, for those of `gpus` that the driver cannot start on
  bool has_driver = false;
};

// Waits for `scout`, a new worker under `driver`, and ends it if it cannot serve the GPUs that were found. Throws a
// HostError if the driver starts on no GPU.
FoundGpus find_gpus(const DeviceInfo& driver, std::unique_ptr<Worker>& scout);

}  // namespace warpcheck
