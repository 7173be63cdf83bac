#include "device/cpu/shared_memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "device/device.hpp"

namespace warpcheck {
namespace {

// Huge as an integer or a float, and NaN as a half, so that no tolerance hides it.
constexpr int shared_poison = 0x7f;

}  // namespace

void* SharedMemory::add_static(const char* name, std::size_t bytes) {
  const std::size_t padded = (bytes + 2 * gap - 1) / gap * gap;
  if (bytes > limit || padded > memory_.bytes().size() - statics_end_) {
    throw DeviceFault{Verdict::failed(Cause::resources, fmt::format("no GPU has the shared memory for {}", name))};
  }
  std::byte* start = memory_.bytes().data() + statics_end_;
  std::memset(start, shared_poison, bytes + gap);
  statics_end_ += padded;
  variables_.push_back({name, {start, bytes}});
  return start;
}

void SharedMemory::forget_variables() {
  statics_end_ = statics_begin;
  variables_.clear();
}

void SharedMemory::poison() {
  std::memset(dynamic(), shared_poison, dynamic_bytes_ + gap);
  for (const Variable& variable : variables_) {
    std::memset(variable.bytes.data(), shared_poison, variable.bytes.size() + gap);
  }
}

bool SharedMemory::holds(const volatile void* address) const {
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(dynamic()) < statics_end_;
}

std::optional<std::string> SharedMemory::find_overrun() const {
  static const std::string intact(gap, shared_poison);
  const auto is_overrun = [](const Variable& variable) {
    return std::memcmp(variable.bytes.data() + variable.bytes.size(), intact.data(), gap) != 0;
  };
  const auto describe = [](const Variable& variable) {
    return fmt::format("wrote past the {} bytes of {}", variable.bytes.size(), variable.name);
  };
  const Variable dynamic_part{"the launch's dynamic shared memory", memory_.bytes().first(dynamic_bytes_)};
  if (is_overrun(dynamic_part)) return describe(dynamic_part);
  const auto overrun = std::ranges::find_if(variables_, is_overrun);
  return overrun == variables_.end() ? std::nullopt : std::optional(describe(*overrun));
}

}  // namespace warpcheck
