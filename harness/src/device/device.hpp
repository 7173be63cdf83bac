#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/kernel.hpp"
#include "model/launch.hpp"
#include "model/result.hpp"

namespace warpcheck {

using DeviceAddress = std::uint64_t;

// Code for a device to load.
struct Module {
  // A GPU takes one image, or several pieces that the driver links. The CPU takes one shared library.
  std::vector<std::string> pieces;
  bool needs_linking = false;
};

struct Kernel {
  void* handle = nullptr;
  std::vector<Parameter> parameters;  // the CPU reports them; a GPU's come from its image
  std::optional<std::int64_t> registers;
  std::optional<std::int64_t> max_threads;
};

struct LaunchShape {
  Extent grid{1, 1, 1};
  Extent block{1, 1, 1};
  std::uint32_t shared = 0;
  std::optional<Extent> cluster;
  bool cooperative = false;
};

struct SymbolPlace {
  DeviceAddress address = 0;
  std::uint64_t bytes = 0;
};

// Ends an execution from inside a Device: a failed CUDA call, a barrier that is never reached, a missing symbol.
struct DeviceFault {
  Verdict verdict;

  int cuda_error() const { return verdict.symptoms.cuda_error; }
};

// What a worker needs of a GPU, or of the CPU that stands in for one. Its calls throw DeviceFault.
class Device {
 public:
  virtual ~Device() = default;

  // Replaces the loaded module with a fresh copy, so that no variable keeps its value.
  virtual void load(const Module& module) = 0;
  // A GPU takes the names of its image. The CPU takes them as the case writes them.
  virtual Kernel kernel(const std::string& name) = 0;
  virtual SymbolPlace symbol(const std::string& name) = 0;

  // Memory, aligned to at least 256 bytes, that holds anything.
  virtual DeviceAddress allocate(std::uint64_t bytes) = 0;
  virtual void release(DeviceAddress address) = 0;
  // Host memory that copies fast, and lives as long as the device.
  virtual std::span<std::byte> allocate_staging(std::size_t bytes) = 0;
  // Several threads may stage and copy at once.
  virtual void upload(DeviceAddress to, std::span<const std::byte> from) = 0;
  virtual void download(std::span<std::byte> to, DeviceAddress from) = 0;
  // These two work within the device, in order with its launches.
  virtual void copy(DeviceAddress to, DeviceAddress from, std::uint64_t bytes) = 0;
  virtual void set(DeviceAddress to, std::byte value, std::uint64_t bytes) = 0;

  // `arguments` has the bytes of each parameter.
  virtual void launch(const Kernel& kernel, const LaunchShape& shape, const std::vector<std::string>& arguments) = 0;
  // Waits for the launches, and throws their fault.
  virtual void synchronize() = 0;

  // The milliseconds that the device spent on the launches between the two calls.
  virtual void start_timer() = 0;
  virtual double stop_timer() = 0;
};

}  // namespace warpcheck
