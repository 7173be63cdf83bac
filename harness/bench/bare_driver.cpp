// The floor: the benchmark's small cases through the driver API, with no isolation and nothing recorded.
// bare_driver FOLDER COUNT runs FOLDER/0.cubin and those after it.

#include <dlfcn.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <string>

#include "device/cuda_driver.hpp"

namespace {

void must(int error) {
  if (error == 0) return;
  std::fprintf(stderr, "bare_driver: error %d\n", error);
  std::exit(1);
}

}  // namespace

int main(int argc, char** argv) {
  setenv("CUDA_DEVICE_MAX_CONNECTIONS", "1", 1);  // as in warpcheck's workers
  void* library = dlopen("libcuda.so.1", RTLD_NOW);
  must(argc == 3 && library != nullptr ? 0 : -1);
  warpcheck::CudaDriver cuda;
#define WARPCHECK_RESOLVE(name, ...) cuda.name = reinterpret_cast<decltype(cuda.name)>(dlsym(library, #name));
  WARPCHECK_CUDA_FUNCTIONS(WARPCHECK_RESOLVE)

  void* context = nullptr;
  std::uint64_t out = 0;
  const std::array<double, 6> table{1, 2, 3, 4, 5, 6};
  must(cuda.cuInit(0));
  must(cuda.cuDevicePrimaryCtxRetain(&context, 0));
  must(cuda.cuCtxSetCurrent(context));
  must(cuda.cuMemAlloc_v2(&out, sizeof table));

  for (int n = 0; n < std::atoi(argv[2]); ++n) {
    std::ostringstream image;
    image << std::ifstream(std::string(argv[1]) + "/" + std::to_string(n) + ".cubin").rdbuf();
    void* module = nullptr;
    void* kernel = nullptr;
    std::uint64_t symbol = 0;
    std::size_t size = 0;
    must(cuda.cuModuleLoadDataEx(&module, image.str().c_str(), 0, nullptr, nullptr));
    must(cuda.cuModuleGetFunction(&kernel, module, "_Z3addPd"));
    must(cuda.cuModuleGetGlobal_v2(&symbol, &size, module, "table"));
    must(cuda.cuMemcpyHtoDAsync_v2(symbol, table.data(), sizeof table, nullptr));
    const warpcheck::cu::LaunchConfig shape{.grid = {1, 1, 1}, .block = {6, 1, 1}};
    std::array<void*, 1> arguments{&out};
    must(cuda.cuLaunchKernelEx(&shape, kernel, arguments.data(), nullptr));
    std::array<double, 6> got{};
    must(cuda.cuMemcpyDtoHAsync_v2(got.data(), out, sizeof got, nullptr));
    must(cuda.cuStreamSynchronize(nullptr));
    for (std::size_t i = 0; i < got.size(); ++i) must(got[i] == table[i] + n ? 0 : -1);
    must(cuda.cuModuleUnload(module));
  }
}
