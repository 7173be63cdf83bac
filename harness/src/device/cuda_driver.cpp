#include "device/cuda_driver.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <link.h>

#include "model/cuda_error.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace warpcheck {

namespace {

std::string remedy_for(int error) {
  if (error == cuda_error::driver_mismatch)
    return "; use libraries no older than the module, or reboot if the driver was just upgraded";
  if (error == cuda_error::no_forward_compatibility)
    return "; only data-centre GPUs run libraries newer than the module, so install that driver in full";
  return {};
}

}  // namespace

std::string release_of_library(const std::filesystem::path& library) {
  std::error_code absent;
  const std::string release = replace_all(std::filesystem::canonical(library, absent).filename(), "libcuda.so.", "");
  return is_version(release) && version_prefix(release, 1).size() >= 3 ? release : "";
}

const CudaDriver* start_cuda_driver() {
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  if (library == nullptr) {
    const std::string reason = dlerror();
    if (reason.starts_with("libcuda.so.1: cannot open") && contains(reason, "No such file")) return nullptr;
    throw HostError("the driver does not load: " + reason);
  }
  static CudaDriver driver;
  const auto resolve = [&]<class Function>(Function*& function, const char* name) {
    function = reinterpret_cast<Function*>(dlsym(library, name));
    if (function == nullptr) throw HostError(fmt::format("the driver lacks {}; it must be 525 or later", name));
  };
#define WARPCHECK_RESOLVE(name, ...) resolve(driver.name, #name);
  WARPCHECK_CUDA_FUNCTIONS(WARPCHECK_RESOLVE)
#undef WARPCHECK_RESOLVE
  driver.cuFuncGetParamInfo =
      reinterpret_cast<decltype(driver.cuFuncGetParamInfo)>(dlsym(library, "cuFuncGetParamInfo"));

  const link_map* loaded = nullptr;
  dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&loaded));
  driver.release = release_of_library(loaded->l_name);

  if (const int error = driver.cuInit(0); error != 0) {
    throw DriverRefusal(error, fmt::format("the driver does not start: {}: {}{}", cuda_error_name(error),
                                           cuda_error_meaning(error), remedy_for(error)));
  }
  return &driver;
}

}  // namespace warpcheck
