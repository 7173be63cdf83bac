#pragma once

#include "support/files.hpp"

namespace warpcheck {

bool is_python_environment(const fs::path& folder);

// Makes an environment that has all the packages of the original. What pip installs there leaves the original as it is.
void overlay_python_environment(const fs::path& original, const fs::path& overlay);

}  // namespace warpcheck
