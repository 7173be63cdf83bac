#pragma once

#include <sys/mman.h>
#include <unistd.h>

#include <array>
#include <cstdint>
#include <cstring>

// Sends a function's callers to another function, by writing a jump over its first instructions. Nothing gentler
// reaches them all: a static CUDA runtime has taken the driver's addresses before the driver loads the watcher, and
// LD_PRELOAD would stop programs that are built with AddressSanitizer.
class Detour {
 public:
  void install(void* function, void* replacement) {
    const auto page = static_cast<std::uintptr_t>(getpagesize());
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(function) % page;
    if (function == nullptr || mprotect(static_cast<char*>(function) - offset, offset + aside_.size(),
                                        PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
      return;
    function_ = function;
    std::memcpy(&aside_[aside_.size() - sizeof replacement], static_cast<void*>(&replacement), sizeof replacement);
    exchange();
  }

  // Only one thread may call this at a time.
  int call_original(void* argument) {
    exchange();
    const int result = reinterpret_cast<int (*)(void*)>(function_)(argument);
    exchange();
    return result;
  }

 private:
  void exchange() {
    const auto next = aside_;
    std::memcpy(aside_.data(), function_, aside_.size());
    std::memcpy(function_, next.data(), next.size());
  }

  void* function_ = nullptr;
  std::array<unsigned char, 14> aside_{0xff, 0x25};  // jmp *0(%rip), which is followed by the address
};
