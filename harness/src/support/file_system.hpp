#pragma once

#include <filesystem>

namespace warpcheck {

// Returns whether other hosts may reach the file too, as on NFS. Any file system in user space counts, since it does
// not tell what it is.
bool is_on_network_file_system(const std::filesystem::path& file);

}  // namespace warpcheck
