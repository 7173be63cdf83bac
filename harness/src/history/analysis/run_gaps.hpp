#pragma once

#include <map>
#include <string>
#include <vector>

#include "history/store/runs.hpp"

namespace warpcheck {

// Holds what the parts asked for against the results that came, and describes each shortfall. `pool` has demands
// beyond those of the parts.
std::vector<std::string> gaps_of(const std::vector<RunPart>& parts, const std::vector<ResultGroup>& results,
                                 std::map<std::string, int> pool, bool is_one_share);

}  // namespace warpcheck
