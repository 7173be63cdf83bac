#include "cpu/execution/fenced_memory.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/mman.h>

#include "support/errors.hpp"

namespace warpcheck {
namespace {

constexpr std::size_t page_bytes = 4096;

// Calls an AddressSanitizer function if the sanitizer is loaded, which it is only in triage and in sanitized builds.
void tell_sanitizer(const char* function, const std::byte* start, std::size_t bytes) {
  if (const auto mark = reinterpret_cast<void (*)(const void*, std::size_t)>(dlsym(RTLD_DEFAULT, function)))
    mark(start, bytes);
}

std::size_t rest_of_last_page(std::size_t bytes) { return -bytes % page_bytes; }

}  // namespace

FencedMemory::FencedMemory(std::size_t size, std::size_t fence) : fence_(fence) {
  void* whole = mmap(nullptr, size + 2 * fence_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (whole == MAP_FAILED) {
    throw_errno(fmt::format("cannot map {} bytes", size));
  }
  bytes_ = {static_cast<std::byte*>(whole) + fence_, size};
  if (mprotect(bytes_.data(), size, PROT_READ | PROT_WRITE) != 0) {
    munmap(whole, size + 2 * fence_);
    throw_errno(fmt::format("cannot allocate {} bytes", size));
  }
  tell_sanitizer("__asan_poison_memory_region", bytes_.data() + size, rest_of_last_page(size));
}

FencedMemory::~FencedMemory() {
  // The whole region is unpoisoned, because the frames of an abandoned fiber leave AddressSanitizer poison behind, and
  // the next mapping at this address would inherit it.
  tell_sanitizer("__asan_unpoison_memory_region", bytes_.data(), bytes_.size() + rest_of_last_page(bytes_.size()));
  munmap(bytes_.data() - fence_, bytes_.size() + 2 * fence_);
}

}  // namespace warpcheck
