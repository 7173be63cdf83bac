#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace warpcheck {

struct NvmlMemory {
  unsigned long long total = 0;
  unsigned long long free = 0;
  unsigned long long used = 0;
};

#define WARPCHECK_NVML_FUNCTIONS(X)                             \
  X(nvmlInit_v2, void)                                          \
  X(nvmlDeviceGetCount_v2, unsigned* count)                     \
  X(nvmlSystemGetDriverVersion, char* version, unsigned size)   \
  X(nvmlDeviceGetHandleByUUID, const char* uuid, void** device) \
  X(nvmlDeviceGetMemoryInfo, void* device, NvmlMemory* memory)  \
  X(nvmlDeviceGetTotalEccErrors, void* device, int error_type, int counter_type, unsigned long long* count)

// The functions below load libnvidia-ml.so.1 on first use.

// The kernel module's release, such as "580.178.04"; empty if it cannot be learned.
std::string kernel_driver_release();
// The number of GPUs that the kernel module drives, sick ones included; 0 if it cannot be learned.
unsigned installed_gpu_count();

std::optional<std::uint64_t> free_memory(const std::string& uuid);

struct Health {
  std::string complaint;         // empty if the GPU is fit to use
  std::uint64_t ecc_errors = 0;  // uncorrected, since the driver was loaded
  bool is_busy = false;          // whether the complaint is a refusal that may soon end
};

// Returns the faults that NVML reports for a GPU. If NVML is unavailable, the GPU counts as healthy.
Health hardware_health(const std::string& uuid);

}  // namespace warpcheck
