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
    Code jump = jump_to_what_follows;
    std::memcpy(&jump[jump.size() - sizeof replacement], static_cast<void*>(&replacement), sizeof replacement);
    // The driver may start the watcher twice, as it does in a program that uses MPI.
    if (function == nullptr || std::memcmp(function, jump.data(), jump.size()) == 0) return;
    const std::uintptr_t offset = reinterpret_cast<std::uintptr_t>(function) % getpagesize();
    if (mprotect(static_cast<char*>(function) - offset, offset + jump.size(), PROT_READ | PROT_WRITE | PROT_EXEC) != 0)
      return;
    function_ = function;
    aside_ = jump;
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
  // The last eight bytes are for the address.
#if defined(__aarch64__)
  using Code = std::array<unsigned char, 16>;
  static constexpr Code jump_to_what_follows{0x50, 0x00, 0x00, 0x58, 0x00, 0x02, 0x1f, 0xd6};  // ldr x16, .+8; br x16
#elif defined(__x86_64__)
  using Code = std::array<unsigned char, 14>;
  static constexpr Code jump_to_what_follows{0xff, 0x25};  // jmp *0(%rip)
#endif

  void exchange() {
    const auto next = aside_;
    std::memcpy(aside_.data(), function_, aside_.size());
    std::memcpy(function_, next.data(), next.size());
    __builtin___clear_cache(static_cast<char*>(function_), static_cast<char*>(function_) + next.size());
  }

  void* function_ = nullptr;
  Code aside_{};  // whichever of the jump and the original is not in place
};
