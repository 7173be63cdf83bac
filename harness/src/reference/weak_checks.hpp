#pragma once

#include <string>
#include <vector>

#include "model/datum.hpp"

namespace warpcheck {

// Returns a warning if a kernel that computes nothing would pass, or else an empty string. The data's references must
// have been computed.
std::string warning_of_weak_checks(const std::vector<Datum>& data);

}  // namespace warpcheck
