#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace warpcheck {

inline bool is_file_glob(const std::string& name) { return name.find_first_of("*?") != std::string::npos; }

// Returns the files that a glob names, sorted, and relative to `folder` as the glob is. `**` stands for any number of
// folders. Throws an InputError if there is no such file.
std::vector<std::string> files_matching(const std::string& glob, const std::filesystem::path& folder);

}  // namespace warpcheck
