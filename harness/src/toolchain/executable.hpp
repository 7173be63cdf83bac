#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/files.hpp"

namespace warpcheck {

// These functions read a host program or shared library. They throw a HostError if the file is damaged or truncated.

// Returns the names of the shared libraries that the file needs, such as "libcublas.so.13".
std::vector<std::string> needed_libraries(const fs::path& file);

// Returns the names of the functions and variables that the file takes from other libraries.
std::vector<std::string> imported_symbols(const fs::path& file);
// Returns the contents of the sections with this name, concatenated.
std::string section_contents(const fs::path& file, std::string_view section);

// Returns whether the file is an object file, an executable or a shared library of the host. It never throws.
bool is_host_binary(const fs::path& file);

// Returns whether a shared library of this name must come from the machine that runs a program, as the C library and
// the driver do.
bool belongs_to_the_host(const std::string& library);

}  // namespace warpcheck
