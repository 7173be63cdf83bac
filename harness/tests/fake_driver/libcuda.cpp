// A stand-in for libcuda.so.1. machine.hpp says how a test describes its GPUs.
#include <dlfcn.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <filesystem>
#include <fstream>
#include <list>
#include <map>
#include <memory>
#include <mutex>

#include "device/cuda_driver.hpp"
#include "image.hpp"
#include "kernels.hpp"
#include "machine.hpp"

namespace warpcheck::fake {
namespace {

constexpr std::size_t gpu_memory = std::size_t{8} << 30U;
constexpr std::size_t alignment = 512;
constexpr std::size_t page_bytes = 2 << 20;

struct Function {
  std::string name;
  Image* image = nullptr;
};

struct LoadedModule {
  Image image;
  std::list<Function> functions;
};

using Instant = std::chrono::steady_clock::time_point;

struct Process {
  std::vector<const Gpu*> gpus = visible_gpus();
  const Gpu* context = nullptr;
  std::atomic<Error> sticky = success;
  std::deque<Instant> events;
  std::mutex memory_mutex;
  std::map<std::uint64_t, std::size_t, std::greater<>> memory;
  std::list<std::unique_ptr<LoadedModule>> modules;  // also under `memory_mutex`
};

Process& process() {
  // A context's memory and modules last until the process ends, so their lists must outlive the check for leaks.
  static Process& state = *new Process;
  return state;
}

thread_local bool context_is_current = false;

// What every call that needs a context answers first.
Error context_error() {
  if (!context_is_current) return invalid_context;
  return process().context->fault() == Fault::dies ? unknown : process().sticky.load();
}

const Gpu& gpu_at(int device) { return *process().gpus.at(device); }

std::uint64_t add_memory(const void* start, std::size_t bytes) {
  const std::scoped_lock lock(process().memory_mutex);
  return process().memory.insert_or_assign(reinterpret_cast<std::uint64_t>(start), bytes).first->first;
}

bool drop_memory(std::uint64_t address) {
  const std::scoped_lock lock(process().memory_mutex);
  return process().memory.erase(address) == 1;
}

Error copy_bytes(void* to, const void* from, std::uint64_t on_device, std::size_t bytes) {
  if (const Error error = context_error()) return error;
  if (bytes > 0 && !is_device_memory(on_device, bytes)) return invalid_value;
  std::memcpy(to, from, bytes);
  return success;
}

// Each compilation appends the module's first kernel to the file `jit` of the state folder.
void compile_unless_cached(const Image& image, const Gpu& gpu) {
  if (image.kernels.empty() || image.kernels[0].starts_with("warpcheck_")) return;
  const char* folder = std::getenv("CUDA_CACHE_PATH");
  const std::filesystem::path cached =
      std::filesystem::path(folder != nullptr ? folder : "/nonexistent") / (std::to_string(gpu.cc) + image.kernels[0]);
  if (std::filesystem::exists(cached)) return;
  std::error_code refused;
  std::filesystem::create_directory(cached.parent_path(), refused);
  std::ofstream(cached) << "compiled";
  std::ofstream(state_file("jit"), std::ios::app) << image.kernels[0] << '\n';
}

std::string plain_name(const std::string& symbol) {
  if (!symbol.starts_with("_Z") || std::isdigit(symbol[2]) == 0) return symbol;
  std::size_t digits = 0;
  const auto length = std::stoul(symbol.substr(2), &digits);
  return symbol.substr(2 + digits, length);
}

}  // namespace

bool is_device_memory(std::uint64_t address, std::size_t bytes) {
  const std::scoped_lock lock(process().memory_mutex);
  const auto block = process().memory.lower_bound(address);
  return block != process().memory.end() && address + bytes <= block->first + block->second;
}

extern "C" {

// A definition that disagrees with the harness's declaration does not compile.
#define WARPCHECK_DECLARE(name, ...) int name(__VA_ARGS__);
WARPCHECK_CUDA_FUNCTIONS(WARPCHECK_DECLARE)
#undef WARPCHECK_DECLARE

int cuInit(unsigned) {
  if (driver_release() == "broken" || driver_release() < module_release()) return system_driver_mismatch;
  if (driver_release() > module_release() && std::getenv("FAKE_DESKTOP") != nullptr) return no_forward_compatibility;
  if (std::ranges::count(process().gpus, Fault::jams, &Gpu::planted) > 0) return unknown;
  if (const char* library = std::getenv("CUDA_INJECTION64_PATH");
      library != nullptr && dlopen(library, RTLD_NOW | RTLD_NOLOAD) == nullptr)
    reinterpret_cast<int (*)()>(dlsym(dlopen(library, RTLD_NOW), "InitializeInjection"))();
  return process().gpus.empty() ? no_device : success;
}

int cuDriverGetVersion(int* version) {
  *version = driver_limits().cuda;
  return success;
}

int cuDeviceGetCount(int* count) {
  *count = static_cast<int>(process().gpus.size());
  return success;
}

int cuDeviceGet(int* device, int ordinal) {
  *device = ordinal;
  return ordinal >= 0 && ordinal < std::ssize(process().gpus) ? success : invalid_device;
}

int cuDeviceGetName(char* name, int size, int device) {
  std::snprintf(name, size, "%s", gpu_at(device).name().c_str());
  return success;
}

int cuDeviceGetUuid_v2(unsigned char* uuid, int device) {
  std::ranges::copy(gpu_at(device).uuid, uuid);
  return success;
}

int cuDeviceGetUuid(unsigned char* uuid, int device) { return cuDeviceGetUuid_v2(uuid, device); }

int cuDeviceGetAttribute(int* value, int attribute, int device) {
  const int cc = gpu_at(device).cc;
  const std::map<int, int> attributes = {{16, 4},       {20, std::getenv("FAKE_EXCLUSIVE") != nullptr ? 3 : 0},
                                         {39, 2048},    {75, cc / 10},
                                         {76, cc % 10}, {97, 99 << 10}};
  if (!attributes.contains(attribute)) return invalid_value;
  *value = attributes.at(attribute);
  return success;
}

int cuDeviceTotalMem_v2(std::size_t* bytes, int) {
  *bytes = gpu_memory;
  return success;
}

int cuDevicePrimaryCtxRetain(void** context, int device) {
  if (gpu_at(device).planted == Fault::busy && first_time("unavailable")) return device_unavailable;
  if (gpu_at(device).planted == Fault::busy && first_time("not ready")) return mps_server_not_ready;
  // The lock lasts as long as the process.
  if (std::getenv("FAKE_EXCLUSIVE") != nullptr &&
      flock(open(state_file("owner").c_str(), O_CREAT | O_RDONLY | O_CLOEXEC, 0600), LOCK_EX | LOCK_NB) != 0)
    return unknown;
  process().context = &gpu_at(device);
  *context = &process();
  return success;
}

int cuDevicePrimaryCtxReset_v2(int) {
  std::ofstream(state_file("resets"), std::ios::app) << '.';
  if (process().sticky == illegal_address) process().sticky = success;
  return context_error();
}

int cuCtxSetCurrent(void* context) {
  context_is_current = context != nullptr;
  return success;
}

int cuCtxGetCurrent(void** context) {
  *context = context_is_current ? &process() : nullptr;
  return success;
}

int cuDevicePrimaryCtxGetState(int device, unsigned*, int* is_active) {
  *is_active = process().context == &gpu_at(device) ? 1 : 0;
  return success;
}

int cuCtxSynchronize() {
  const char* log = std::getenv("CUDA_LOG_FILE");
  if (log != nullptr && context_error() == illegal_address)
    std::ofstream(log, std::ios::app) << "[CUDA][E] Returning 700 (CUDA_ERROR_ILLEGAL_ADDRESS) from cuCtxSynchronize\n";
  return context_error();
}

// For tests that have no compiled kernel. This starts the driver, and launches a kernel that faults if asked to.
void fake_launch(int faults) {
  void* context = nullptr;
  if (cuInit(0) != success || cuDevicePrimaryCtxRetain(&context, 0) != success) return;
  cuCtxSetCurrent(context);
  if (faults != 0) process().sticky = illegal_address;
  if (std::getenv("CUDA_LAUNCH_BLOCKING") != nullptr) cuCtxSynchronize();
}

int cuModuleLoadDataEx(void** module, const void* image, unsigned, int*, void**) {
  if (const Error error = context_error()) return error;
  auto loaded = std::make_unique<LoadedModule>();
  if (const Error error = load_image(image, process().context->cc, loaded->image)) return error;
  if (loaded->image.is_ptx) compile_unless_cached(loaded->image, *process().context);
  for (const auto& [name, bytes] : loaded->image.variables) add_memory(bytes.data(), bytes.size());
  const std::scoped_lock lock(process().memory_mutex);
  *module = process().modules.emplace_back(std::move(loaded)).get();
  return success;
}

int cuModuleUnload(void* module) {
  for (const auto& [name, bytes] : static_cast<LoadedModule*>(module)->image.variables)
    drop_memory(reinterpret_cast<std::uint64_t>(bytes.data()));
  const std::scoped_lock lock(process().memory_mutex);
  process().modules.remove_if([&](const auto& loaded) { return loaded.get() == module; });
  return context_error();
}

int cuModuleGetFunction(void** function, void* module, const char* name) {
  auto& loaded = *static_cast<LoadedModule*>(module);
  if (std::ranges::count(loaded.image.kernels, name) == 0) return not_found;
  *function = &loaded.functions.emplace_back(Function{plain_name(name), &loaded.image});
  return context_error();
}

int cuModuleGetGlobal_v2(std::uint64_t* address, std::size_t* bytes, void* module, const char* name) {
  auto& variables = static_cast<LoadedModule*>(module)->image.variables;
  if (!variables.contains(name)) return not_found;
  *address = reinterpret_cast<std::uint64_t>(variables.at(name).data());
  *bytes = variables.at(name).size();
  return context_error();
}

// Linking joins the pieces of PTX into one text.
int cuLinkCreate_v2(unsigned, int*, void**, void** link) {
  *link = new std::string;
  return context_error();
}

int cuLinkAddData_v2(void* link, int type, const void* data, std::size_t size, const char*, unsigned, int*, void**) {
  if (type != cu::ptx) return success;
  const auto* const text = static_cast<const char*>(data);
  static_cast<std::string*>(link)->append(text, strnlen(text, size));
  Image piece;
  return load_image(static_cast<std::string*>(link)->c_str(), process().context->cc, piece);
}

int cuLinkComplete(void* link, void** cubin, std::size_t* size) {
  *cubin = static_cast<std::string*>(link)->data();
  *size = static_cast<std::string*>(link)->size() + 1;
  return success;
}

int cuLinkDestroy(void* link) {
  delete static_cast<std::string*>(link);
  return success;
}

int cuFuncGetAttribute(int* value, int attribute, void* function) {
  const std::map<int, int> attributes{
      {cu::num_regs, 16},
      {cu::static_shared, 0},
      {cu::local_size, static_cast<Function*>(function)->name == "with_stack" ? 32 : 0}};
  *value = attributes.at(attribute);
  return context_error();
}

int cuFuncSetAttribute(void*, int, int) { return context_error(); }

int cuMemAlloc_v2(std::uint64_t* address, std::size_t bytes) {
  if (const Error error = context_error()) return error;
  if (bytes == 0) return invalid_value;
  if (bytes > gpu_memory || process().context->fault() == Fault::full) return out_of_memory;
  *address = add_memory(std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment), bytes);
  return success;
}

int cuMemFree_v2(std::uint64_t address) {
  if (!drop_memory(address)) return invalid_value;
  std::free(reinterpret_cast<void*>(address));
  return context_error();
}

int cuMemAddressReserve(std::uint64_t* address, std::size_t bytes, std::size_t, std::uint64_t, unsigned long long) {
  *address = reinterpret_cast<std::uint64_t>(mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  return context_error();
}

int cuMemAddressFree(std::uint64_t address, std::size_t bytes) {
  return munmap(reinterpret_cast<void*>(address), bytes) == 0 ? context_error() : invalid_value;
}

int cuMemCreate(std::uint64_t*, std::size_t bytes, const cu::AllocationProperties*, unsigned long long) {
  if (bytes == 0 || bytes % page_bytes != 0) return invalid_value;
  return bytes > gpu_memory || process().context->fault() == Fault::full ? out_of_memory : context_error();
}

int cuMemRelease(std::uint64_t) { return context_error(); }

int cuMemMap(std::uint64_t address, std::size_t bytes, std::size_t, std::uint64_t, unsigned long long) {
  add_memory(reinterpret_cast<void*>(address), bytes);
  return context_error();
}

int cuMemUnmap(std::uint64_t address, std::size_t) { return drop_memory(address) ? context_error() : invalid_value; }

int cuMemSetAccess(std::uint64_t address, std::size_t bytes, const cu::Access*, std::size_t) {
  return mprotect(reinterpret_cast<void*>(address), bytes, PROT_READ | PROT_WRITE) == 0 ? context_error()
                                                                                        : invalid_value;
}

int cuMemHostAlloc(void** pointer, std::size_t bytes, unsigned) {
  *pointer = std::malloc(bytes);
  add_memory(*pointer, bytes);  // Kernels can reach pinned memory.
  return context_error();
}

int cuMemcpyHtoDAsync_v2(std::uint64_t to, const void* from, std::size_t bytes, void*) {
  return copy_bytes(reinterpret_cast<void*>(to), from, to, bytes);
}

int cuMemcpyDtoD_v2(std::uint64_t to, std::uint64_t from, std::size_t bytes) {
  return copy_bytes(reinterpret_cast<void*>(to), reinterpret_cast<const void*>(from), to, bytes);
}

int cuMemsetD32_v2(std::uint64_t to, unsigned word, std::size_t count) {
  if (to % sizeof word != 0) return invalid_value;
  return copy_bytes(reinterpret_cast<void*>(to), std::vector(count, word).data(), to, count * sizeof word);
}

int cuStreamSynchronize(void*) { return context_error(); }

int cuMemcpyDtoHAsync_v2(void* to, std::uint64_t from, std::size_t bytes, void*) {
  return copy_bytes(to, reinterpret_cast<const void*>(from), from, bytes);
}

int cuMemcpyDtoH_v2(void* to, std::uint64_t from, std::size_t bytes) {
  return cuMemcpyDtoHAsync_v2(to, from, bytes, nullptr);
}

// As on a GPU, a kernel's fault shows only in later calls, and a refused launch in none of them.
int cuLaunchKernelEx(const cu::LaunchConfig* config, void* function, void** arguments, void**) {
  if (const Error error = context_error()) return error;
  const auto& [name, image] = *static_cast<Function*>(function);
  const auto volume = [](const unsigned* extent) { return std::size_t{extent[0]} * extent[1] * extent[2]; };
  if (volume(config->block) > 1024) return invalid_value;
  if (name == "refused") return launch_out_of_resources;
  const Gpu& gpu = *process().context;
  gpu.log_launch(name, image->target());
  process().sticky = execute({name, image, volume(config->grid) * volume(config->block), arguments}, gpu);
  return success;
}

// A tensor map and a texture stand for the address of their elements, which the fake kernels read like any pointer.
int cuTensorMapEncodeTiled(void* map, int, unsigned, void* address, const std::uint64_t*, const std::uint64_t*,
                           const unsigned*, const unsigned*, int, int, int, int) {
  *static_cast<void**>(map) = address;
  return context_error();
}

int cuArray3DCreate_v2(void** array, const cu::ArrayDescription* description) {
  std::size_t bytes = sizeof(int) * description->channels;
  for (const std::size_t size : description->size) bytes *= std::max<std::size_t>(size, 1);
  return cuMemAlloc_v2(reinterpret_cast<std::uint64_t*>(array), bytes);
}

int cuArrayDestroy(void* array) { return cuMemFree_v2(reinterpret_cast<std::uint64_t>(array)); }

int cuMemcpy3D_v2(const cu::Copy3D* copy) {
  return cuMemcpyDtoD_v2(reinterpret_cast<std::uint64_t>(copy->to.array), copy->from.address,
                         copy->size[0] * copy->size[1] * copy->size[2]);
}

int cuTexObjectCreate(std::uint64_t* texture, const cu::ResourceDescription* resource, const cu::TextureDescription*,
                      const void*) {
  if (resource->array_or_address % alignment != 0) return invalid_value;
  *texture = resource->array_or_address;
  return context_error();
}

int cuTexObjectDestroy(std::uint64_t) { return context_error(); }

int cuEventCreate(void** event, unsigned) {
  *event = &process().events.emplace_back();
  return context_error();
}

int cuEventRecord(void* event, void*) {
  *static_cast<Instant*>(event) = std::chrono::steady_clock::now();
  return context_error();
}

int cuEventElapsedTime(float* milliseconds, void* start, void* end) {
  const std::chrono::duration<float, std::milli> elapsed = *static_cast<Instant*>(end) - *static_cast<Instant*>(start);
  *milliseconds = elapsed.count();
  return context_error();
}

}  // extern "C"
}  // namespace warpcheck::fake
