#pragma once

#include <string>

#include "support/cache.hpp"

namespace warpcheck {

// Returns "libcublas" for "/lib/libcublas.so.12", and an empty text for a file that is none of CUDA's libraries.
std::string cuda_library_name(const fs::path& file);

// Returns the fullest version that the library's name, its contents or the library itself gives. It is empty if the
// file is gone or cannot be loaded.
std::string cuda_library_version(const fs::path& file, const Cache& cache);

// This is the process in which cuda_library_version() loads a library.
int print_library_version(const fs::path& file);

}  // namespace warpcheck
