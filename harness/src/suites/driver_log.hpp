#pragma once

#include <cstdint>
#include <filesystem>
#include <set>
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

// What processes have loaded. A test can write to its log too, so the numbers are limited.
struct Loaded {
  static constexpr std::size_t most = 1000;

  std::set<std::string> libraries;                         // the paths of CUDA's
  std::set<std::pair<std::string, std::string>> packages;  // Python's, each with its version
  bool has_jit_code = false;                               // from the compilers that harness/runtime/jit/ has given
};

// What the driver and harness/watcher/ logged during a test, or outside all tests.
class DriverLog {
 public:
  void read_line(std::string_view line);
  // Reads the lines that begin from `offset` up to `end`, and moves `offset` behind them. Throws a HostError if the
  // file is gone.
  void read_file(const std::filesystem::path& file, std::uint64_t& offset, std::uint64_t end = UINT64_MAX);
  void read_file(const std::filesystem::path& file);
  bool has_kernel_fault() const;
  // Leaves out the refusals of kernels for other GPUs, if a library has caused them all by only asking.
  std::vector<FailedCall> calls_without_probes() const;

  std::vector<FailedCall> calls;  // each kind once, in the log's order
  std::set<std::string> gpus;     // the digits of their UUIDs
  std::set<std::string> drivers;  // the paths of libcuda
  std::string refusal;            // why a package could not use the toolkit
  Loaded loaded;

 private:
  std::string reason_;
  std::size_t probes_ = 0;
};

}  // namespace warpcheck
