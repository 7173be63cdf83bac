#pragma once

#include <cstdint>
#include <cstdlib>
#include <string>

#include "model/result.hpp"
#include "support/text.hpp"

namespace warpcheck {

// Describes a GPU under one driver, or the host's CPU when it is used as the device.
struct DeviceInfo {
  std::string id;  // the UUID, or "cpu"
  std::string name;
  int index = 0;  // among the visible GPUs
  int cc = 0;     // 90 for 9.0
  int sm_count = 0;
  std::uint64_t memory = 0;
  std::string driver;    // the release of the libcuda that was loaded: "580.178.04"
  int cuda_version = 0;  // the newest CUDA version that the driver supports: 13000 for 13.0

  bool is_exclusive = false;  // its compute mode allows only one process at a time
  std::string kernel_driver;  // the release of the kernel module
  std::string driver_name;    // as the user chose it: "595" or a folder; empty for the system's
  std::string driver_folder;  // holds the driver's libraries; empty for the system's

  bool is_cpu() const { return id == cpu_device; }
  bool is_same(const DeviceInfo& other) const { return id == other.id && driver_name == other.driver_name; }
  std::string cc_text() const { return cc == 0 ? "" : std::to_string(cc / 10) + "." + std::to_string(cc % 10); }
  std::string cuda_version_text() const {
    return std::to_string(cuda_version / 1000) + "." + std::to_string(cuda_version % 1000 / 10);
  }
};

// Returns 90 for "9.0", and 0 for an empty text.
inline int cc_from_text(const std::string& text) { return std::atoi(replace_all(text, ".", "").c_str()); }

// Returns "sm_90" for "9.0".
inline std::string native_arch_for(const std::string& cc) { return "sm_" + replace_all(cc, ".", ""); }

// Shortens a UUID to "GPU-1a2b3c4d", which is enough to tell GPUs apart and which --device accepts.
inline std::string short_device(std::string_view device) {
  const bool is_uuid = device.size() == 40 && device[3] == '-' && device[12] == '-';
  return std::string(is_uuid ? device.substr(0, 12) : device);
}

}  // namespace warpcheck
