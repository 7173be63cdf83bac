// A stand-in for libnvidia-ml.so.1.
#include <algorithm>
#include <cstdio>

#include "device/nvml.hpp"
#include "machine.hpp"

namespace warpcheck::fake {
namespace {

enum NvmlResult { nvml_success = 0, nvml_not_found = 6, nvml_gpu_is_lost = 15, nvml_version_mismatch = 18 };

}  // namespace

extern "C" {

#define WARPCHECK_DECLARE(name, ...) int name(__VA_ARGS__);
WARPCHECK_NVML_FUNCTIONS(WARPCHECK_DECLARE)
#undef WARPCHECK_DECLARE

int nvmlInit_v2() { return module_release() == "broken" ? nvml_version_mismatch : nvml_success; }

int nvmlDeviceGetCount_v2(unsigned* count) {
  *count = static_cast<unsigned>(installed_gpus().size());
  return nvml_success;
}

int nvmlSystemGetDriverVersion(char* version, unsigned size) {
  std::snprintf(version, size, "%s", module_release().c_str());
  return nvml_success;
}

int nvmlDeviceGetHandleByUUID(const char* uuid, void** device) {
  for (const Gpu& gpu : installed_gpus()) {
    if (gpu.uuid_text() != uuid) continue;
    *device = const_cast<Gpu*>(&gpu);
    return gpu.fault() == Fault::dies ? nvml_gpu_is_lost : nvml_success;
  }
  return nvml_not_found;
}

int nvmlDeviceGetMemoryInfo(void* /*device*/, NvmlMemory* memory) {
  *memory = {.total = 100, .free = 100};
  std::error_code gone;
  for (const auto& holder : std::filesystem::directory_iterator(state_file("memory"), gone)) {
    if (const auto size = holder.file_size(gone); !gone)
      memory->free -= std::min<unsigned long long>(size, memory->free);
  }
  return nvml_success;
}

int nvmlDeviceGetTotalEccErrors(void* device, int error_type, int, unsigned long long* count) {
  constexpr int uncorrected = 1;
  const auto& gpu = *static_cast<const Gpu*>(device);
  // Corrected errors are a healthy GPU's everyday.
  *count = error_type != uncorrected || gpu.fault() == Fault::ecc ? gpu.launch_count() : 0;
  return nvml_success;
}

}  // extern "C"
}  // namespace warpcheck::fake
