#pragma once

#include <array>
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
  bool uses_heap = false;  // through malloc or new
};

struct Kernel {
  void* handle = nullptr;
  std::vector<Parameter> parameters;  // set only by the CPU; for a GPU they are read from the image
  std::optional<std::int64_t> registers;
  std::int64_t static_shared_bytes = 0;
  std::int64_t local_bytes = 0;  // for each thread
};

template <class T>
std::string argument_bytes(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Returns the byte at this offset of memory that the word fills.
constexpr char byte_of_word(std::uint32_t word, std::size_t offset) {
  return static_cast<char>(word >> offset % 4 * 8);
}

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

// Fenced memory comes in pages of this size, and has unmapped address space on either side.
constexpr std::uint64_t fenced_page_bytes = 2 << 20;

// A stretch of the device's memory, and its counterpart on the host.
struct Copy {
  DeviceAddress address = 0;
  std::span<std::byte> host;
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

  // Replaces the loaded module with a fresh copy, so that no variable keeps its value. If the old module used the
  // heap, only fenced memory outlives this.
  virtual void load(const Module& module) = 0;
  // A GPU takes names as they appear in the image's symbols. The CPU takes names as the case writes them.
  virtual Kernel kernel(const std::string& name) = 0;
  virtual SymbolPlace symbol(const std::string& name) = 0;

  // Allocates uninitialised device memory, aligned to at least 256 bytes.
  virtual DeviceAddress allocate(std::uint64_t bytes) = 0;
  virtual void release(DeviceAddress address) = 0;
  virtual DeviceAddress allocate_fenced(std::uint64_t bytes) = 0;
  virtual void release_fenced(DeviceAddress address, std::uint64_t bytes) = 0;
  // Returns host memory for fast copies, which lasts until the next load(). A slot must always be asked for the same
  // size.
  virtual std::span<std::byte> staging(std::size_t slot, std::size_t bytes) = 0;
  // The copies of one call share one wait. Several threads may call staging(), upload(), download() and set() at once.
  virtual void upload(std::span<const Copy> copies) = 0;
  virtual void download(std::span<const Copy> copies) = 0;
  void write(DeviceAddress to, std::span<std::byte> from) { upload(std::array{Copy{to, from}}); }
  void read(std::span<std::byte> to, DeviceAddress from) { download(std::array{Copy{from, to}}); }
  // copy() and set() run on the device, in order with the launches.
  virtual void copy(DeviceAddress to, DeviceAddress from, std::uint64_t bytes) = 0;
  virtual void set(DeviceAddress to, std::uint32_t word, std::uint64_t bytes) = 0;

  // Returns the bytes of a CUtensorMap of the buffer.
  virtual std::string tensor_map(const TensorMap& map, const Datum& buffer, DeviceAddress address) = 0;
  virtual std::unique_ptr<TextureObject> texture(const Texture& texture, ElementType type, DeviceAddress address) = 0;

  // `arguments` has the bytes of each parameter. Any `poison` first fills the padding between them and the kernel's
  // scratch memory, which is its shared memory, its stack and the heap. Returns whether there was scratch memory to
  // fill.
  virtual bool launch(const Kernel& kernel, const LaunchShape& shape, const std::vector<std::string>& arguments,
                      std::optional<std::uint32_t> poison = {}) = 0;
  // Waits for all launches to finish. Throws DeviceFault if any of them failed.
  virtual void synchronize() = 0;

  // stop_timer() returns the milliseconds that the device spent on the launches since start_timer().
  virtual void start_timer() = 0;
  virtual double stop_timer() = 0;
};

}  // namespace warpcheck
