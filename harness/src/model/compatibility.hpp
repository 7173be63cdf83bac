#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/device_info.hpp"
#include "model/target.hpp"

namespace warpcheck {

bool loads_on(const Arch& arch, int cc);

// The one that the driver should pick: machine code before PTX, then the latest architecture.
std::optional<Arch> arch_to_load(const std::vector<Arch>& archs, int cc);

// Why the GPU's driver is too old for code of this form from this toolkit; empty if it is not.
// `ptx_version` is the image's own, such as "8.5", where that is known.
std::string driver_shortfall(const std::string& toolkit_version, Arch::Form form, const std::string& ptx_version,
                             const DeviceInfo& device);

// A CUDA error by name, and what it means for this build on this GPU.
std::string explain_cuda_error(int code, const std::string& toolkit_version, const std::vector<Arch>& archs,
                               const DeviceInfo& device);

}  // namespace warpcheck
