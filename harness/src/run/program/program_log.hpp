#pragma once

#include <filesystem>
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
  std::string reason;     // the driver's explanation, if it logged any
  std::size_t count = 1;  // of the calls of this function that gave this error
};

// Older drivers ignore $CUDA_LOG_FILE.
constexpr int first_logging_driver = 570;
inline bool logs_failed_calls(const DeviceInfo& gpu) { return gpu.cuda_version >= 12080; }

// Matches a line of the log about an error that sound programs get. RE2 and `grep -E` both read it.
std::string harmless_call_pattern();

// Reads a log of any length, and returns each kind of failed call once, in the log's order. A missing log has none.
std::vector<FailedCall> failed_calls_in(const std::filesystem::path& log);

}  // namespace warpcheck
