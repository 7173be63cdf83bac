#pragma once

#include <string>
#include <vector>

#include "model/config.hpp"
#include "model/toolkit.hpp"
#include "toolchain/build_cache.hpp"

namespace warpcheck {

struct ToolkitChoice {
  std::vector<Toolkit> toolkits;  // oldest first
  std::vector<std::string> gaps;  // those that were asked for and are missing or broken
};

// The config's toolkits (all that are installed, if it lists none), narrowed or replaced by --toolkit.
ToolkitChoice choose_toolkits(const std::vector<ToolkitRequest>& configured, const std::vector<std::string>& wanted,
                              BuildCache& builds);

// Whether a --toolkit that is no path means this one: "12.6" means 12.6.85, and so does "12".
bool means_toolkit(const std::string& wanted, const std::string& name, const std::string& version);

}  // namespace warpcheck
