#pragma once

#include <string>
#include <vector>

#include "model/config.hpp"
#include "model/toolkit.hpp"
#include "toolchain/build_cache.hpp"

namespace warpcheck {

struct ToolkitChoice {
  std::vector<Toolkit> toolkits;  // oldest first
  std::vector<std::string> gaps;  // a message for each requested toolkit that is missing or broken
};

// Returns the config's toolkits, or all installed toolkits if the config lists none. The --toolkit values in `wanted`
// narrow or replace that list.
ToolkitChoice choose_toolkits(const std::vector<ToolkitRequest>& configured, const std::vector<std::string>& wanted,
                              BuildCache& builds);

// Returns true if a --toolkit value that is not a path selects this toolkit. Both "12.6" and "12" select 12.6.85.
bool means_toolkit(const std::string& wanted, const std::string& name, const std::string& version);

// Returns the config's toolkits and all others that are installed, the oldest first.
ToolkitChoice every_toolkit(const std::vector<ToolkitRequest>& configured, BuildCache& builds);

}  // namespace warpcheck
