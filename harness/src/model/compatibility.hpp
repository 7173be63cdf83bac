#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/device_info.hpp"
#include "model/target.hpp"

namespace warpcheck {

bool loads_on(const Arch& arch, int cc);

// Returns the arch that the driver should load on this GPU, if any. Machine code is preferred to PTX, and then a newer
// architecture to an older one.
std::optional<Arch> arch_to_load(const std::vector<Arch>& archs, int cc);

// Explains why the GPU's driver is too old for this form of code from this toolkit. Returns an empty string if the
// driver is new enough. `ptx_version` is the image's PTX version, such as "8.5", or empty if unknown.
std::string driver_shortfall(const std::string& toolkit_version, Arch::Form form, const std::string& ptx_version,
                             const DeviceInfo& device);

// Returns the name of a CUDA error, followed by what it means for this build on this GPU.
std::string explain_cuda_error(int code, const std::string& toolkit_version, const std::vector<Arch>& archs,
                               const DeviceInfo& device);

}  // namespace warpcheck
