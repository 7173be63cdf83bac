#pragma once

#include <string>

namespace warpcheck {

#define WARPCHECK_NVML_FUNCTIONS(X)                             \
  X(nvmlInit_v2, void)                                          \
  X(nvmlSystemGetDriverVersion, char* version, unsigned size)   \
  X(nvmlDeviceGetHandleByUUID, const char* uuid, void** device) \
  X(nvmlDeviceGetTotalEccErrors, void* device, int error_type, int counter_type, unsigned long long* count)

// These load libnvidia-ml.so.1 on first use.

// The driver's release, such as "580.178.04"; empty if it cannot be learned.
std::string driver_release();

// What NVML holds against a GPU: it is lost, needs a reset, or has uncorrected ECC errors. Empty if nothing.
std::string hardware_complaint(const std::string& uuid);

}  // namespace warpcheck
