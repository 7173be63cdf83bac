#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/device_info.hpp"

namespace warpcheck {

// A call that failed, as the driver wrote it to $CUDA_LOG_FILE.
struct FailedCall {
  int error = 0;
  std::string error_name;
  std::string function;
  std::string reason;  // the driver's explanation, if it logged any
};

// Older drivers ignore $CUDA_LOG_FILE.
constexpr int first_logging_driver = 570;
inline bool logs_failed_calls(const DeviceInfo& gpu) { return gpu.cuda_version >= 12080; }

// Returns the failed calls in the log's order, leaving out harmless errors such as CUDA_ERROR_NOT_READY.
std::vector<FailedCall> failed_calls_in(std::string_view log);

}  // namespace warpcheck
