#pragma once

#include <cstddef>
#include <span>

namespace warpcheck {

// An allocation with inaccessible pages on both sides, so that a kernel that strays into them crashes instead of
// corrupting other memory. A page uses physical memory only once it is touched.
class FencedMemory {
 public:
  explicit FencedMemory(std::size_t size, std::size_t fence = 1 << 20);
  FencedMemory(const FencedMemory&) = delete;
  FencedMemory& operator=(const FencedMemory&) = delete;
  ~FencedMemory();

  std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> bytes_;
  std::size_t fence_;
};

}  // namespace warpcheck
