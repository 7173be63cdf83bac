#pragma once

#include <string>
#include <vector>

#include "plan/workload.hpp"

namespace warpcheck {

// Fills the workload from a bundle. A toolkit or target that is asked for and that the bundle lacks becomes a gap.
void load_bundle(Workload& workload, const std::vector<std::string>& wanted, const Selection& selection,
                 const fs::path& folder);

}  // namespace warpcheck
