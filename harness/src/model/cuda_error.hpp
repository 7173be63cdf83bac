#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warpcheck {

// The CUDA driver error codes that warpcheck treats specially.
namespace cuda_error {
constexpr int invalid_value = 1;
constexpr int out_of_memory = 2;
constexpr int no_device = 100;
constexpr int no_binary_for_gpu = 209;
constexpr int ecc_uncorrectable = 214;
constexpr int invalid_ptx = 218;
constexpr int nvlink_uncorrectable = 220;
constexpr int unsupported_ptx_version = 222;
constexpr int not_found = 500;
constexpr int illegal_address = 700;
constexpr int failed_assert = 710;
constexpr int launch_failed = 719;  // what a trap gives
constexpr int not_supported = 801;
constexpr int driver_mismatch = 803;
constexpr int no_forward_compatibility = 804;
}  // namespace cuda_error

// Returns whether the error means that a running kernel went wrong, which leaves its context unusable.
bool is_kernel_fault(int code);
// Returns whether the error is the driver's refusal to load a build.
bool is_load_error(int code);
// Returns whether the error means that the GPU or its MPS server takes no new process for the moment.
bool is_gpu_busy_error(int code);
// Returns a name such as "CUDA_ERROR_ILLEGAL_ADDRESS", or "CUDA error 1234" for an unknown code.
std::string cuda_error_name(int code);
// Explains the error to the author of a kernel. Returns an empty string for an unknown code.
std::string_view cuda_error_meaning(int code);
// Returns the code for a driver name (CUDA_ERROR_ASSERT) or a runtime name (cudaErrorAssert).
std::optional<int> cuda_error_named(std::string_view name);
std::vector<std::string> cuda_error_names();

}  // namespace warpcheck
