#include "device/cpu/fenced_memory.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include "support/errors.hpp"

namespace warpcheck {
namespace {

constexpr std::size_t fence_bytes = 1 << 20;
constexpr std::size_t page_bytes = 4096;

// Under AddressSanitizer, as in triage, the rest of the last page is out of bounds too.
void mark_last_page(const char* function, std::span<std::byte> bytes) {
  if (const auto mark = reinterpret_cast<void (*)(const void*, std::size_t)>(dlsym(RTLD_DEFAULT, function)))
    mark(bytes.data() + bytes.size(), -bytes.size() % page_bytes);
}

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
  mark_last_page("__asan_poison_memory_region", bytes_);
}

FencedMemory::~FencedMemory() {
  mark_last_page("__asan_unpoison_memory_region", bytes_);
  munmap(bytes_.data() - fence_bytes, bytes_.size() + 2 * fence_bytes);
}

}  // namespace warpcheck
