// Compiler flags, as cases and configs give them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "spec/yaml.hpp"

namespace warpcheck {

// Refuses flags that choose a target or an output, and several flags written as one.
std::vector<std::string> read_flags(const Yaml& node);

// Flags whose paths were relative to `from`, with paths relative to `to`; absolute ones if that is empty.
std::vector<std::string> rebase_flags(const std::vector<std::string>& words, const std::filesystem::path& from,
                                      const std::filesystem::path& to);

}  // namespace warpcheck
