#pragma once

#include <string>
#include <vector>

#include "model/config.hpp"
#include "model/result.hpp"

namespace warpcheck {

// Fills in from the failure's lane what the flags leave open. The lane has one card of this machine, since a bad card
// among several would look like a test that fails now and then. Throws a HostError if no card fits.
Selection lane_of(const Result& failure, Selection flags, const Config& config);

// Returns the flags that choose these lanes from any working folder.
std::vector<std::string> flags_of(const Selection& selection);

}  // namespace warpcheck
