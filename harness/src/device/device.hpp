#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/datum.hpp"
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
  std::vector<Parameter> parameters;  // set only by the CPU; for a GPU they are read from the image
  std::optional<std::int64_t> registers;
  std::int64_t static_shared_bytes = 0;
  std::int64_t local_bytes = 0;  // for each thread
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

// Thrown to end an execution, for example after a failed CUDA call, a barrier that is never reached or a missing
// symbol.
struct DeviceFault {
  Verdict verdict;

  int cuda_error() const { return verdict.symptoms.cuda_error; }
};

class TextureObject {
 public:
  virtual ~TextureObject() = default;
  virtual std::uint64_t handle() const = 0;
  // A texture may hold a copy of its buffer, which this brings up to date, in order with the launches.
  virtual void refresh() = 0;
};

// The worker's interface to a GPU, or to the CPU that stands in for a GPU. Its methods throw DeviceFault.
class Device {
 public:
  virtual ~Device() = default;

  // Replaces the loaded module with a fresh copy, so that no variable keeps its value.
  virtual void load(const Module& module) = 0;
  // A GPU takes names as they appear in the image's symbols. The CPU takes names as the case writes them.
  virtual Kernel kernel(const std::string& name) = 0;
  virtual SymbolPlace symbol(const std::string& name) = 0;

  // Allocates uninitialised device memory, aligned to at least 256 bytes.
  virtual DeviceAddress allocate(std::uint64_t bytes) = 0;
  virtual void release(DeviceAddress address) = 0;
  // Allocates host memory for fast copies to and from the device. The memory lives as long as the Device.
  virtual std::span<std::byte> allocate_staging(std::size_t bytes) = 0;
  // Several threads may call allocate_staging(), upload() and download() at once.
  virtual void upload(DeviceAddress to, std::span<const std::byte> from) = 0;
  virtual void download(std::span<std::byte> to, DeviceAddress from) = 0;
  // copy() and set() run on the device, in order with the launches.
  virtual void copy(DeviceAddress to, DeviceAddress from, std::uint64_t bytes) = 0;
  virtual void set(DeviceAddress to, std::byte value, std::uint64_t bytes) = 0;

  // Returns the bytes of a CUtensorMap of the buffer.
  virtual std::string tensor_map(const TensorMap& map, const Datum& buffer, DeviceAddress address) = 0;
  virtual std::unique_ptr<TextureObject> texture(const Texture& texture, ElementType type, DeviceAddress address) = 0;

  // Fills the shared and local memory that this launch will get, where it would otherwise find an earlier kernel's
  // values.
  virtual void poison_scratch_memory(const Kernel& kernel, const LaunchShape& shape, std::byte value) = 0;
  // `arguments` has the bytes of each parameter.
  virtual void launch(const Kernel& kernel, const LaunchShape& shape, const std::vector<std::string>& arguments) = 0;
  // Waits for all launches to finish. Throws DeviceFault if any of them failed.
  virtual void synchronize() = 0;

  // stop_timer() returns the milliseconds that the device spent on the launches since start_timer().
  virtual void start_timer() = 0;
  virtual double stop_timer() = 0;
};

}  // namespace warpcheck
