#pragma once

#include <elf.h>

namespace warpcheck {

// How other tools name the processor that warpcheck was built for.
struct Processor {
  const char* name;  // as `uname -m` gives it
  int elf_machine;
  const char* ldconfig_mark;  // what follows a library's name in `ldconfig -p`
};

#if defined(__aarch64__)
inline constexpr Processor host_processor{"aarch64", EM_AARCH64, " (libc6,AArch64"};
#elif defined(__x86_64__)
inline constexpr Processor host_processor{"x86_64", EM_X86_64, " (libc6,x86-64"};
#endif

}  // namespace warpcheck
