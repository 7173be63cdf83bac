#include "device/cpu/fenced_memory.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include "support/errors.hpp"

namespace warpcheck {
namespace {

constexpr std::size_t fence_bytes = 1 << 20;

}  // namespace

FencedMemory::FencedMemory(std::size_t size) {
  void* whole = mmap(nullptr, size + 2 * fence_bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (whole == MAP_FAILED) {
    throw_errno(fmt::format("cannot map {} bytes", size));
  }
  bytes_ = {static_cast<std::byte*>(whole) + fence_bytes, size};
  if (mprotect(bytes_.data(), size, PROT_READ | PROT_WRITE) != 0) {
    munmap(whole, size + 2 * fence_bytes);
    throw_errno(fmt::format("cannot allocate {} bytes", size));
  }
}

FencedMemory::~FencedMemory() { munmap(bytes_.data() - fence_bytes, bytes_.size() + 2 * fence_bytes); }

}  // namespace warpcheck
