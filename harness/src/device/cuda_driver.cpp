#include "device/cuda_driver.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "model/cuda_error.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace warpcheck {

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
    if (function == nullptr) throw HostError(fmt::format("the driver lacks {}; it must be 510 or later", name));
  };
#define WARPCHECK_RESOLVE(name, ...) resolve(driver.name, #name);
  WARPCHECK_CUDA_FUNCTIONS(WARPCHECK_RESOLVE)
#undef WARPCHECK_RESOLVE

  const int error = driver.cuInit(0);
  if (error == cuda_error::no_device) return nullptr;
  if (error != 0) {
    throw HostError(
        fmt::format("the driver does not start: {}: {}", cuda_error_name(error), cuda_error_meaning(error)));
  }
  return &driver;
}

}  // namespace warpcheck
