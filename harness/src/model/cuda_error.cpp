#include "model/cuda_error.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace warpcheck {
namespace {

struct ErrorFacts {
  int code;
  std::string_view driver_name;
  std::string_view runtime_name;  // empty if the runtime has no such error
  std::string_view meaning;
};

// clang-format off
constexpr auto error_facts = std::to_array<ErrorFacts>({
    {1, "INVALID_VALUE", "InvalidValue", "an argument, or the shape of a launch, is out of range"},
    {2, "OUT_OF_MEMORY", "MemoryAllocation", "the GPU has too little free memory"},
    {3, "NOT_INITIALIZED", "InitializationError", "the driver did not start"},
    {4, "DEINITIALIZED", "CudartUnloading", "the driver is shutting down"},
    {5, "PROFILER_DISABLED", "ProfilerDisabled", "another tool has turned the profiler off"},
    {6, "PROFILER_NOT_INITIALIZED", "ProfilerNotInitialized", "the profiler has not been set up"},
    {7, "PROFILER_ALREADY_STARTED", "ProfilerAlreadyStarted", "the profiler is running already"},
    {8, "PROFILER_ALREADY_STOPPED", "ProfilerAlreadyStopped", "the profiler has stopped already"},
    {34, "STUB_LIBRARY", "StubLibrary", "the toolkit's stub libcuda was loaded in place of the driver"},
    {36, "CALL_REQUIRES_NEWER_DRIVER", "CallRequiresNewerDriver", "the call needs a newer driver"},
    {46, "DEVICE_UNAVAILABLE", "DevicesUnavailable", "the GPU is busy or closed by its compute mode"},
    {47, "MULTICAST_RESOURCE_FULL", "", "the hardware has no room to bind more multicast memory"},
    {100, "NO_DEVICE", "NoDevice", "no GPU is visible"},
    {101, "INVALID_DEVICE", "InvalidDevice", "there is no such GPU"},
    {102, "DEVICE_NOT_LICENSED", "DeviceNotLicensed", "the virtual GPU has no valid licence"},
    {200, "INVALID_IMAGE", "InvalidKernelImage", "the driver cannot read the compiled code"},
    {201, "INVALID_CONTEXT", "DeviceUninitialized", "the thread has no context"},
    {202, "CONTEXT_ALREADY_CURRENT", "", "the context is the thread's current one already"},
    {205, "MAP_FAILED", "MapBufferObjectFailed", "a resource could not be mapped or registered"},
    {206, "UNMAP_FAILED", "UnmapBufferObjectFailed", "a resource could not be unmapped or unregistered"},
    {207, "ARRAY_IS_MAPPED", "ArrayIsMapped", "the array cannot be destroyed while it is mapped"},
    {208, "ALREADY_MAPPED", "AlreadyMapped", "the resource is mapped already"},
    {209, "NO_BINARY_FOR_GPU", "NoKernelImageForDevice", "the build holds no code for this GPU's architecture"},
    {210, "ALREADY_ACQUIRED", "AlreadyAcquired", "the resource has been acquired already"},
    {211, "NOT_MAPPED", "NotMapped", "the resource is not mapped"},
    {212, "NOT_MAPPED_AS_ARRAY", "NotMappedAsArray", "the resource is mapped, but not as an array"},
    {213, "NOT_MAPPED_AS_POINTER", "NotMappedAsPointer", "the resource is mapped, but not as a pointer"},
    {214, "ECC_UNCORRECTABLE", "ECCUncorrectable", "the GPU's memory has a hardware fault"},
    {215, "UNSUPPORTED_LIMIT", "UnsupportedLimit", "this GPU has no such limit"},
    {216, "CONTEXT_ALREADY_IN_USE", "DeviceAlreadyInUse", "another thread holds the context"},
    {217, "PEER_ACCESS_UNSUPPORTED", "PeerAccessUnsupported", "these GPUs cannot reach each other's memory"},
    {218, "INVALID_PTX", "InvalidPtx", "the driver could not compile the PTX"},
    {219, "INVALID_GRAPHICS_CONTEXT", "InvalidGraphicsContext", "the OpenGL or DirectX context is not valid"},
    {220, "NVLINK_UNCORRECTABLE", "NvlinkUncorrectable", "an NVLink has a hardware fault"},
    {221, "JIT_COMPILER_NOT_FOUND", "JitCompilerNotFound", "the driver's PTX compiler is not installed"},
    {222, "UNSUPPORTED_PTX_VERSION", "UnsupportedPtxVersion", "the PTX comes from a toolkit newer than the driver"},
    {223, "JIT_COMPILATION_DISABLED", "JitCompilationDisabled", "the driver's PTX compiler is turned off"},
    {224, "UNSUPPORTED_EXEC_AFFINITY", "UnsupportedExecAffinity", "this GPU does not support that kind of execution affinity"},
    {225, "UNSUPPORTED_DEVSIDE_SYNC", "UnsupportedDevSideSync", "a kernel calls cudaDeviceSynchronize, which this GPU does not support"},
    {226, "CONTAINED", "Contained", "the GPU contained an exception"},
    {227, "INSUFFICIENT_LOADER_VERSION", "InsufficientLoaderVersion", "the driver's loader is too old for the fatbin"},
    {300, "INVALID_SOURCE", "InvalidSource", "the kernel's source is not valid"},
    {301, "FILE_NOT_FOUND", "FileNotFound", "a module's file is missing"},
    {302, "SHARED_OBJECT_SYMBOL_NOT_FOUND", "SharedObjectSymbolNotFound", "a shared library lacks a symbol"},
    {303, "SHARED_OBJECT_INIT_FAILED", "SharedObjectInitFailed", "a shared library could not start"},
    {304, "OPERATING_SYSTEM", "OperatingSystem", "a call to the operating system failed"},
    {400, "INVALID_HANDLE", "InvalidResourceHandle", "a stream, event or function is not valid"},
    {401, "ILLEGAL_STATE", "IllegalState", "a resource is not in the state that the call needs"},
    {402, "LOSSY_QUERY", "LossyQuery", "this form of the call would leave out part of the answer"},
    {500, "NOT_FOUND", "SymbolNotFound", "the module has no such kernel or symbol"},
    {600, "NOT_READY", "NotReady", "the work has not finished"},
    {700, "ILLEGAL_ADDRESS", "IllegalAddress", "a kernel read or wrote outside every allocation"},
    {701, "LAUNCH_OUT_OF_RESOURCES", "LaunchOutOfResources", "the block has too many threads for the kernel's registers or launch bounds"},
    {702, "LAUNCH_TIMEOUT", "LaunchTimeout", "the display's watchdog ended a kernel"},
    {703, "LAUNCH_INCOMPATIBLE_TEXTURING", "LaunchIncompatibleTexturing", "the launch uses a texturing mode that the kernel cannot"},
    {704, "PEER_ACCESS_ALREADY_ENABLED", "PeerAccessAlreadyEnabled", "peer access was enabled before"},
    {705, "PEER_ACCESS_NOT_ENABLED", "PeerAccessNotEnabled", "peer access has not been enabled"},
    {708, "PRIMARY_CONTEXT_ACTIVE", "SetOnActiveProcess", "the GPU's primary context has started already"},
    {709, "CONTEXT_IS_DESTROYED", "ContextIsDestroyed", "the thread's context has been destroyed"},
    {710, "ASSERT", "Assert", "an assert failed in a kernel"},
    {711, "TOO_MANY_PEERS", "TooManyPeers", "the hardware has no room for another peer"},
    {712, "HOST_MEMORY_ALREADY_REGISTERED", "HostMemoryAlreadyRegistered", "the host memory is registered already"},
    {713, "HOST_MEMORY_NOT_REGISTERED", "HostMemoryNotRegistered", "the host memory is not registered"},
    {714, "HARDWARE_STACK_ERROR", "HardwareStackError", "a kernel overflowed or corrupted its stack"},
    {715, "ILLEGAL_INSTRUCTION", "IllegalInstruction", "a kernel ran an illegal instruction"},
    {716, "MISALIGNED_ADDRESS", "MisalignedAddress", "a kernel used an address that is not aligned for its type"},
    {717, "INVALID_ADDRESS_SPACE", "InvalidAddressSpace", "a kernel used an address in the wrong memory space"},
    {718, "INVALID_PC", "InvalidPc", "a kernel jumped outside its code"},
    {719, "LAUNCH_FAILED", "LaunchFailure", "a kernel trapped or raised an exception"},
    {720, "COOPERATIVE_LAUNCH_TOO_LARGE", "CooperativeLaunchTooLarge", "the blocks of a cooperative launch do not all fit on the GPU at once"},
    {721, "TENSOR_MEMORY_LEAK", "TensorMemoryLeak", "a kernel ended without freeing its tensor memory"},
    {800, "NOT_PERMITTED", "NotPermitted", "the operation is not permitted"},
    {801, "NOT_SUPPORTED", "NotSupported", "this GPU or driver does not support the operation"},
    {802, "SYSTEM_NOT_READY", "SystemNotReady", "a daemon that the driver needs is not running"},
    {803, "SYSTEM_DRIVER_MISMATCH", "SystemDriverMismatch", "libcuda and the kernel module are of different versions"},
    {804, "COMPAT_NOT_SUPPORTED_ON_DEVICE", "CompatNotSupportedOnDevice", "this GPU does not support the forward-compatibility driver"},
    {805, "MPS_CONNECTION_FAILED", "MpsConnectionFailed", "the MPS daemon or server cannot be reached"},
    {806, "MPS_RPC_FAILURE", "MpsRpcFailure", "a call to the MPS server failed"},
    {807, "MPS_SERVER_NOT_READY", "MpsServerNotReady", "the MPS server is recovering from a fault"},
    {808, "MPS_MAX_CLIENTS_REACHED", "MpsMaxClientsReached", "the MPS server has no room for another client"},
    {809, "MPS_MAX_CONNECTIONS_REACHED", "MpsMaxConnectionsReached", "the MPS server has no room for another connection"},
    {810, "MPS_CLIENT_TERMINATED", "MpsClientTerminated", "the MPS server ended this client"},
    {811, "CDP_NOT_SUPPORTED", "CdpNotSupported", "dynamic parallelism is not available in this configuration"},
    {812, "CDP_VERSION_MISMATCH", "CdpVersionMismatch", "the code mixes two versions of dynamic parallelism"},
    {900, "STREAM_CAPTURE_UNSUPPORTED", "StreamCaptureUnsupported", "the call is not allowed while a stream is captured"},
    {901, "STREAM_CAPTURE_INVALIDATED", "StreamCaptureInvalidated", "an earlier error has spoiled the capture"},
    {902, "STREAM_CAPTURE_MERGE", "StreamCaptureMerge", "the call would merge two separate captures"},
    {903, "STREAM_CAPTURE_UNMATCHED", "StreamCaptureUnmatched", "the capture did not begin in this stream"},
    {904, "STREAM_CAPTURE_UNJOINED", "StreamCaptureUnjoined", "a stream that forked from the capture never joined it again"},
    {905, "STREAM_CAPTURE_ISOLATION", "StreamCaptureIsolation", "a dependency would cross the boundary of the capture"},
    {906, "STREAM_CAPTURE_IMPLICIT", "StreamCaptureImplicit", "the legacy stream would depend on a stream that is being captured"},
    {907, "CAPTURED_EVENT", "CapturedEvent", "the call is not allowed on an event that was recorded in a capture"},
    {908, "STREAM_CAPTURE_WRONG_THREAD", "StreamCaptureWrongThread", "another thread began the capture"},
    {909, "TIMEOUT", "Timeout", "the wait ran out of time"},
    {910, "GRAPH_EXEC_UPDATE_FAILURE", "GraphExecUpdateFailure", "the graph has changed too much to be updated"},
    {911, "EXTERNAL_DEVICE", "ExternalDevice", "a device outside CUDA signalled an error"},
    {912, "INVALID_CLUSTER_SIZE", "InvalidClusterSize", "the cluster is too large, or does not divide the grid"},
    {913, "FUNCTION_NOT_LOADED", "FunctionNotLoaded", "the call needs a function that has been loaded"},
    {914, "INVALID_RESOURCE_TYPE", "InvalidResourceType", "a resource is of the wrong type for the call"},
    {915, "INVALID_RESOURCE_CONFIGURATION", "InvalidResourceConfiguration", "the resources are too few for the call, or do not suit it"},
    {916, "KEY_ROTATION", "", "the encryption keys could not be rotated"},
    {917, "STREAM_DETACHED", "StreamDetached", "the stream is detached, as after its green context was destroyed"},
    {918, "GRAPH_RECAPTURE_FAILURE", "GraphRecaptureFailure", "the graph could not be captured again"},
    {919, "FABRIC_NOT_READY", "FabricNotReady", "the fabric between the GPUs is not ready yet"},
    {999, "UNKNOWN", "Unknown", "the driver gives no reason"},
});
// clang-format on

const ErrorFacts* facts_of_error(int code) {
  const auto found = std::ranges::find(error_facts, code, &ErrorFacts::code);
  return found == error_facts.end() ? nullptr : &*found;
}

}  // namespace

bool is_kernel_fault(int code) {
  return code == 700 || code == 702 || code == 710 || (code >= 714 && code <= 719) || code == 721;
}

bool is_gpu_busy_error(int code) { return code == 46 || (code >= 807 && code <= 809); }

bool is_load_error(int code) { return std::ranges::count(std::array{200, 209, 218, 221, 222, 223}, code) > 0; }

std::string cuda_error_name(int code) {
  const ErrorFacts* facts = facts_of_error(code);
  return facts != nullptr ? fmt::format("CUDA_ERROR_{}", facts->driver_name) : fmt::format("CUDA error {}", code);
}

std::string_view cuda_error_meaning(int code) {
  const ErrorFacts* facts = facts_of_error(code);
  return facts != nullptr ? facts->meaning : "";
}

std::optional<int> cuda_error_named(std::string_view name) {
  for (const ErrorFacts& facts : error_facts) {
    if (name == cuda_error_name(facts.code) ||
        (!facts.runtime_name.empty() && name == fmt::format("cudaError{}", facts.runtime_name)))
      return facts.code;
  }
  return std::nullopt;
}

std::vector<std::string> cuda_error_names() {
  std::vector<std::string> names;
  for (const ErrorFacts& facts : error_facts) {
    names.push_back(cuda_error_name(facts.code));
    if (!facts.runtime_name.empty()) names.push_back(fmt::format("cudaError{}", facts.runtime_name));
  }
  return names;
}

}  // namespace warpcheck
