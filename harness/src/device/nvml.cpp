#include "device/nvml.hpp"

#include <dlfcn.h>

#include <array>

#include "support/files.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

struct Nvml {
#define WARPCHECK_DECLARE(name, ...) int (*name)(__VA_ARGS__) = nullptr;  // NOLINT(bugprone-macro-parentheses)
  WARPCHECK_NVML_FUNCTIONS(WARPCHECK_DECLARE)
#undef WARPCHECK_DECLARE
};

const std::optional<Nvml>& started_nvml() {
  static const auto started = []() -> std::optional<Nvml> {
    void* library = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    if (library == nullptr) return std::nullopt;
    Nvml nvml;
#define WARPCHECK_RESOLVE(name, ...)                                        \
  nvml.name = reinterpret_cast<decltype(nvml.name)>(dlsym(library, #name)); \
  if (nvml.name == nullptr) return std::nullopt;
    WARPCHECK_NVML_FUNCTIONS(WARPCHECK_RESOLVE)
#undef WARPCHECK_RESOLVE
    return nvml.nvmlInit_v2() == 0 ? std::optional(nvml) : std::nullopt;
  }();
  return started;
}

}  // namespace

std::string kernel_driver_release() {
  if (const auto& nvml = started_nvml()) {
    std::array<char, 96> version{};
    nvml->nvmlSystemGetDriverVersion(version.data(), version.size() - 1);
    return version.data();
  }
  return std::string(trim(try_read_file("/sys/module/nvidia/version").value_or("")));
}

unsigned installed_gpu_count() {
  unsigned count = 0;
  if (const auto& nvml = started_nvml()) nvml->nvmlDeviceGetCount_v2(&count);
  return count;
}

std::optional<std::uint64_t> free_memory(const std::string& uuid) {
  const auto& nvml = started_nvml();
  void* device = nullptr;
  NvmlMemory memory;
  if (!nvml || nvml->nvmlDeviceGetHandleByUUID(uuid.c_str(), &device) != 0 ||
      nvml->nvmlDeviceGetMemoryInfo(device, &memory) != 0)
    return std::nullopt;
  return memory.free;
}

Health hardware_health(const std::string& uuid) {
  constexpr int uncorrected = 1;
  constexpr int since_driver_load = 0;
  constexpr int gpu_is_lost = 15;
  constexpr int reset_required = 16;

  const auto& nvml = started_nvml();
  if (!nvml) return {};
  void* device = nullptr;
  unsigned long long errors = 0;
  int status = nvml->nvmlDeviceGetHandleByUUID(uuid.c_str(), &device);
  if (status == 0) status = nvml->nvmlDeviceGetTotalEccErrors(device, uncorrected, since_driver_load, &errors);
  if (status == gpu_is_lost) return {"NVML reports that it has fallen off the bus"};
  if (status == reset_required) return {"NVML reports that it needs a reset"};
  return {"", status == 0 ? errors : 0};
}

}  // namespace warpcheck
