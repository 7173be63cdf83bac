// Reads the compiler flags of cases and configs.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "spec/yaml.hpp"

namespace warpcheck {

// Refuses flags that choose a target or an output, and several flags written as one.
std::vector<std::string> read_flags(const Yaml& node);

// Rewrites the paths in the flags from relative to `from` to relative to `to`. If `to` is empty, they become absolute.
std::vector<std::string> rebase_flags(const std::vector<std::string>& words, const std::filesystem::path& from,
                                      const std::filesystem::path& to);

}  // namespace warpcheck
