#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace warpcheck {

// Returns the files that a glob names, sorted, and relative to `folder` as the glob is. `**` stands for any number of
// folders. Throws an InputError if there is no such file.
std::vector<std::string> files_matching(const std::string& glob, const std::filesystem::path& folder);

}  // namespace warpcheck
