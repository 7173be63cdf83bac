#pragma once

#include <vector>

#include "model/datum.hpp"
#include "model/result.hpp"

namespace warpcheck {

// Returns error/reference if a kernel that computes nothing would pass only thanks to a tolerance. The data's
// references must have been computed.
Verdict refuse_weak_checks(const std::vector<Datum>& data);

}  // namespace warpcheck
