#pragma once

#include <map>
#include <string>
#include <vector>

#include "history/store/runs.hpp"

namespace warpcheck {

enum class Extent { whole_run, one_share };

// Holds what the parts asked for against the results that came, and describes each shortfall. `pool` has demands
// beyond those of the parts.
std::vector<std::string> gaps_of(const std::vector<RunPart>& parts, const std::vector<ResultGroup>& results,
                                 std::map<std::string, int> pool, Extent extent = Extent::whole_run);

}  // namespace warpcheck
