#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <string>

#include "support/errors.hpp"

namespace warpcheck {

// The part of the CUDA driver API that warpcheck uses, declared here so that building needs no toolkit.
// Handles are void*, enumerations and results int.
namespace cu {

enum DeviceAttribute {
  multiprocessor_count = 16,
  compute_mode = 20,
  threads_a_multiprocessor = 39,
  cc_major = 75,
  cc_minor = 76,
  most_shared_a_block = 97
};
enum FunctionAttribute {
  static_shared = 1,
  local_size = 3,
  num_regs = 4,
  max_dynamic_shared = 8,
  non_portable_cluster = 14
};
enum JitOption { error_log_buffer = 5, error_log_size = 6 };
enum JitInput { cubin = 0, ptx = 1, fatbinary = 2, library = 4 };
enum LaunchAttributeId { cooperative = 2, cluster_dimension = 4 };

enum LaunchExtra { end_of_extras, parameter_buffer, parameter_buffer_size };
enum StreamHandle { stream_per_thread = 2 };

struct LaunchAttribute {
  int id;
  alignas(8) unsigned value[16];
};

struct LaunchConfig {
  unsigned grid[3];
  unsigned block[3];
  unsigned shared;
  void* stream;
  LaunchAttribute* attributes;
  unsigned attribute_count;
};

enum LocationType { on_device = 1 };
enum AllocationType { pinned_allocation = 1 };
enum AccessFlags { read_and_write = 3 };

struct Location {
  int type;
  int device;
};

struct AllocationProperties {
  int type;
  int handle_types;
  Location location;
  void* unused[2];
};

struct Access {
  Location location;
  int flags;
};

enum ArrayFormat {
  unsigned_8 = 1,
  unsigned_16,
  unsigned_32,
  signed_8 = 8,
  signed_16,
  signed_32,
  half = 16,
  single = 32
};
enum TensorType {
  tensor_8,
  tensor_16,
  tensor_32,
  tensor_64 = 4,
  tensor_half = 6,
  tensor_single,
  tensor_double,
  tensor_bfloat
};
enum TextureFlag { read_as_integer = 1, normalized_coordinates = 2 };
enum ResourceType { array_resource = 0, linear_resource = 2 };
enum MemoryType { device_memory = 2, array_memory = 3 };

struct ArrayDescription {
  std::size_t size[3];
  int format;
  unsigned channels;
  unsigned flags;
};

struct ResourceDescription {
  int type;
  std::uint64_t array_or_address;
  int format;
  unsigned channels;
  std::size_t bytes;
  unsigned unused[28];
};

struct TextureDescription {
  int address_modes[3];
  int filter_mode;
  unsigned flags;
  unsigned unused[21];
};

struct Copy3D {
  struct Side {
    std::size_t start[4];
    int memory_type;
    void* host;
    std::uint64_t address;
    void* array;
    void* reserved;
    std::size_t pitch;
    std::size_t height;
  };
  Side from;
  Side to;
  std::size_t size[3];
};

}  // namespace cu

// Each row gives a function's exported name and its parameters. libcuda keeps obsolete versions under the names without
// _v2.
#define WARPCHECK_CUDA_FUNCTIONS(X)                                                                                   \
  X(cuInit, unsigned flags)                                                                                           \
  X(cuDriverGetVersion, int* version)                                                                                 \
  X(cuDeviceGetCount, int* count)                                                                                     \
  X(cuDeviceGet, int* device, int ordinal)                                                                            \
  X(cuDeviceGetName, char* name, int size, int device)                                                                \
  X(cuDeviceGetUuid, unsigned char* uuid, int device)                                                                 \
  X(cuDeviceGetUuid_v2, unsigned char* uuid, int device)                                                              \
  X(cuDeviceGetAttribute, int* value, int attribute, int device)                                                      \
  X(cuDeviceTotalMem_v2, std::size_t* bytes, int device)                                                              \
  X(cuDevicePrimaryCtxRetain, void** context, int device)                                                             \
  X(cuDevicePrimaryCtxReset_v2, int device)                                                                           \
  X(cuCtxSetCurrent, void* context)                                                                                   \
  X(cuCtxSynchronize, void)                                                                                           \
  X(cuModuleLoadDataEx, void** module, const void* image, unsigned count, int* options, void** values)                \
  X(cuModuleUnload, void* module)                                                                                     \
  X(cuModuleGetFunction, void** function, void* module, const char* name)                                             \
  X(cuModuleGetGlobal_v2, std::uint64_t* address, std::size_t* bytes, void* module, const char* name)                 \
  X(cuLinkCreate_v2, unsigned count, int* options, void** values, void** link)                                        \
  X(cuLinkAddData_v2, void* link, int type, const void* data, std::size_t size, const char* name, unsigned count,     \
    int* options, void** values)                                                                                      \
  X(cuLinkComplete, void* link, void** cubin, std::size_t* size)                                                      \
  X(cuLinkDestroy, void* link)                                                                                        \
  X(cuFuncGetAttribute, int* value, int attribute, void* function)                                                    \
  X(cuFuncSetAttribute, void* function, int attribute, int value)                                                     \
  X(cuMemAlloc_v2, std::uint64_t* address, std::size_t bytes)                                                         \
  X(cuMemFree_v2, std::uint64_t address)                                                                              \
  X(cuMemAddressReserve, std::uint64_t* address, std::size_t bytes, std::size_t alignment, std::uint64_t hint,        \
    unsigned long long flags)                                                                                         \
  X(cuMemAddressFree, std::uint64_t address, std::size_t bytes)                                                       \
  X(cuMemCreate, std::uint64_t* memory, std::size_t bytes, const warpcheck::cu::AllocationProperties* properties,     \
    unsigned long long flags)                                                                                         \
  X(cuMemRelease, std::uint64_t memory)                                                                               \
  X(cuMemMap, std::uint64_t address, std::size_t bytes, std::size_t offset, std::uint64_t memory,                     \
    unsigned long long flags)                                                                                         \
  X(cuMemUnmap, std::uint64_t address, std::size_t bytes)                                                             \
  X(cuMemSetAccess, std::uint64_t address, std::size_t bytes, const warpcheck::cu::Access* access, std::size_t count) \
  X(cuMemHostAlloc, void** pointer, std::size_t bytes, unsigned flags)                                                \
  X(cuMemcpyHtoDAsync_v2, std::uint64_t to, const void* from, std::size_t bytes, void* stream)                        \
  X(cuMemcpyDtoHAsync_v2, void* to, std::uint64_t from, std::size_t bytes, void* stream)                              \
  X(cuStreamSynchronize, void* stream)                                                                                \
  X(cuMemcpyDtoD_v2, std::uint64_t to, std::uint64_t from, std::size_t bytes)                                         \
  X(cuMemsetD32_v2, std::uint64_t to, unsigned word, std::size_t count)                                               \
  X(cuLaunchKernelEx, const warpcheck::cu::LaunchConfig* config, void* function, void** arguments, void** extra)      \
  X(cuTensorMapEncodeTiled, void* map, int type, unsigned rank, void* address, const std::uint64_t* sizes,            \
    const std::uint64_t* strides, const unsigned* box, const unsigned* steps, int interleave, int swizzle,            \
    int promotion, int fill)                                                                                          \
  X(cuArray3DCreate_v2, void** array, const warpcheck::cu::ArrayDescription* description)                             \
  X(cuArrayDestroy, void* array)                                                                                      \
  X(cuMemcpy3D_v2, const warpcheck::cu::Copy3D* copy)                                                                 \
  X(cuTexObjectCreate, std::uint64_t* texture, const warpcheck::cu::ResourceDescription* resource,                    \
    const warpcheck::cu::TextureDescription* description, const void* view)                                           \
  X(cuTexObjectDestroy, std::uint64_t texture)                                                                        \
  X(cuEventCreate, void** event, unsigned flags)                                                                      \
  X(cuEventRecord, void* event, void* stream)                                                                         \
  X(cuEventElapsedTime, float* milliseconds, void* start, void* end)

struct CudaDriver {
#define WARPCHECK_DECLARE(name, ...) int (*name)(__VA_ARGS__) = nullptr;  // NOLINT(bugprone-macro-parentheses)
  WARPCHECK_CUDA_FUNCTIONS(WARPCHECK_DECLARE)
#undef WARPCHECK_DECLARE

  // This is null before driver 550.
  int (*cuFuncGetParamInfo)(void* function, std::size_t index, std::size_t* offset, std::size_t* bytes) = nullptr;

  std::string release;  // from the name of the loaded file; empty if that has none
};

// Returns the release in the name of the file that a link to libcuda leads to, or an empty string.
std::string release_of_library(const std::filesystem::path& library);

// Loads and initialises libcuda.so.1. Returns null if no driver is installed. Throws a HostError if the driver is
// broken or sees no GPU.
const CudaDriver* start_cuda_driver();

// What start_cuda_driver() throws when cuInit fails.
struct DriverRefusal : HostError {
  DriverRefusal(int code, const std::string& message) : HostError(message), code(code) {}
  int code;
};

}  // namespace warpcheck
