#pragma once

#include <vector>

#include "model/datum.hpp"
#include "model/launch.hpp"
#include "spec/yaml.hpp"

namespace warpcheck {

// Adds a datum for each list of pointers among the arguments.
std::vector<Launch> read_launches(const Yaml& node, std::vector<Datum>& data);

}  // namespace warpcheck
