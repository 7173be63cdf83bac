#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"

namespace warpcheck {

// These functions read a host program or shared library. They throw a HostError if the file is damaged or truncated.

// Returns the names of the shared libraries that the file needs, such as "libcublas.so.13".
std::vector<std::string> needed_libraries(const fs::path& file);

// Returns the names of the functions and variables that the file takes from other libraries.
std::vector<std::string> imported_symbols(const fs::path& file);
// Returns the fat binaries that nvcc embedded in the file, concatenated.
std::string embedded_device_code(const fs::path& file);

}  // namespace warpcheck
