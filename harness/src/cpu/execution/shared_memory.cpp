#include "cpu/execution/shared_memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

#include "data/poison.hpp"
#include "device/device.hpp"

namespace warpcheck {
namespace {

// This pattern fills the gap after each variable. It starts with a signalling NaN, whether read as a float or a double,
// so a stray `+=` changes its bits. Adding to a huge number could round back to the same value.
constexpr auto intact_gap = [] {
  std::array<std::uint64_t, SharedMemory::gap / sizeof(std::uint64_t)> words{};
  words.fill(0x7FF4'7F85'7F85'7F85);
  return words;
}();

void poison_and_guard(std::span<std::byte> variable, std::uint32_t poison) {
  fill_with_word(poison, variable);
  std::memcpy(variable.data() + variable.size(), intact_gap.data(), sizeof intact_gap);
}

}  // namespace

void* SharedMemory::add_static(const char* name, std::size_t bytes) {
  const std::size_t padded = (bytes + 2 * gap - 1) / gap * gap;
  if (bytes > limit || padded > memory_.bytes().size() - statics_end_) {
    throw DeviceFault{Verdict::failed(Cause::resources, fmt::format("no GPU has the shared memory for {}", name))};
  }
  std::byte* start = memory_.bytes().data() + statics_end_;
  poison_and_guard({start, bytes}, poison_);
  statics_end_ += padded;
  variables_.push_back({name, {start, bytes}});
  return start;
}

void SharedMemory::forget_variables() {
  statics_end_ = statics_begin;
  variables_.clear();
}

void SharedMemory::poison() {
  poison_and_guard(memory_.bytes().first(dynamic_bytes_), poison_);
  for (const Variable& variable : variables_) poison_and_guard(variable.bytes, poison_);
}

bool SharedMemory::holds(const volatile void* address) const {
  return reinterpret_cast<std::uintptr_t>(address) - reinterpret_cast<std::uintptr_t>(dynamic()) < statics_end_;
}

std::optional<std::string> SharedMemory::find_overrun() const {
  const auto is_overrun = [](const Variable& variable) {
    return std::memcmp(variable.bytes.data() + variable.bytes.size(), intact_gap.data(), gap) != 0;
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
