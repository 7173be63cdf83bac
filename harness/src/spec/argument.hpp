#pragma once

#include <vector>

#include "model/datum.hpp"
#include "model/launch.hpp"
#include "spec/fields.hpp"

namespace warpcheck {

// Reads one of a launch's `args`. A list of pointers becomes a new datum.
Argument read_argument(const Yaml& node, std::vector<Datum>& data);

}  // namespace warpcheck
