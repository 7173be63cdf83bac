#include "device/cpu/shared_memory.hpp"

#include <fmt/format.h>

#include <cstdint>
#include <cstring>

#include "device/device.hpp"

namespace warpcheck {
namespace {

// Huge as an integer or a float, and NaN as a half, so that no tolerance hides it.
constexpr int shared_poison = 0x7f;
// Both the alignment of a variable and the least gap after it.
constexpr std::size_t shared_gap = 256;

}  // namespace

void SharedMemory::begin_launch(std::size_t dynamic_bytes) {
  used_ = 0;
  variables_.clear();
  dynamic_bytes_ = dynamic_bytes;
  dynamic_ = nullptr;
}

void* SharedMemory::add_static(const char* name, std::size_t bytes) {
  const std::size_t padded = (bytes + 2 * shared_gap - 1) / shared_gap * shared_gap;
  if (padded > memory_.bytes().size() - used_) {
    throw DeviceFault{Verdict::failed(Cause::resources, fmt::format("no GPU has the shared memory for {}", name))};
  }
  std::byte* start = memory_.bytes().data() + used_;
  std::memset(start, shared_poison, padded);
  used_ += padded;
  variables_.push_back({name, {start, bytes}});
  return start;
}

void* SharedMemory::add_dynamic() {
  if (dynamic_ == nullptr) {
    dynamic_ = add_static("the launch's dynamic shared memory", dynamic_bytes_);
  }
  return dynamic_;
}

void SharedMemory::poison() { std::memset(memory_.bytes().data(), shared_poison, used_); }

bool SharedMemory::holds(const volatile void* address) const {
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(memory_.bytes().data()) < used_;
}

std::optional<std::string> SharedMemory::find_overrun() const {
  static const std::string intact(shared_gap, shared_poison);
  for (const auto& [name, bytes] : variables_) {
    if (std::memcmp(bytes.data() + bytes.size(), intact.data(), shared_gap) != 0) {
      return fmt::format("wrote past the {} bytes of {}", bytes.size(), name);
    }
  }
  return std::nullopt;
}

}  // namespace warpcheck
