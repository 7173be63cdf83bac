#pragma once

#include <set>

#include "support/files.hpp"

namespace warpcheck {

// Returns the files and folders below `folder` that may be private, and so stay out of a bundle unless they are named.
// These are the ones that git ignores or, outside a repository, the hidden ones.
std::set<fs::path> ignored_files(const fs::path& folder);

}  // namespace warpcheck
