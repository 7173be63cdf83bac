// A target defines read_input. It may throw the one kind of error that its reader documents; all else is a finding.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string_view>

#include "support/errors.hpp"
#include "support/files.hpp"

#define WARPCHECK_FUZZ(read_input, Refusal)                                           \
  extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) { \
    try {                                                                             \
      warpcheck::read_input({reinterpret_cast<const char*>(data), size});             \
    } catch (const warpcheck::Refusal&) {                                             \
      return 0;                                                                       \
    }                                                                                 \
    return 0;                                                                         \
  }

namespace warpcheck {

inline void require(bool invariant) {
  if (!invariant) std::abort();
}

// For the readers that take a path.
inline fs::path saved_as(std::string_view name, std::string_view input) {
  static const TempFolder folder;
  write_file(folder / name, input);
  return folder / name;
}

}  // namespace warpcheck
