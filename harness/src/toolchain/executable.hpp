#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"

namespace warpcheck {

// Each reads one part of a host program or shared library, and throws a HostError if the file is not whole.

// The names under which the loader will look for its shared libraries: "libcublas.so.13".
std::vector<std::string> needed_libraries(const fs::path& file);
// The fat binaries that nvcc put into it, end to end.
std::string embedded_device_code(const fs::path& file);

}  // namespace warpcheck
