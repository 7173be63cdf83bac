#pragma once

#include <cstddef>
#include <span>

namespace warpcheck {

// Pages of their own between inaccessible ones, so that a kernel that strays crashes and spoils nothing.
// A page costs memory only once it is touched.
class FencedMemory {
 public:
  explicit FencedMemory(std::size_t size);
  FencedMemory(const FencedMemory&) = delete;
  FencedMemory& operator=(const FencedMemory&) = delete;
  ~FencedMemory();

  std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> bytes_;
};

}  // namespace warpcheck
