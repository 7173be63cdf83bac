#pragma once

#include <vector>

#include "model/datum.hpp"
#include "model/launch.hpp"
#include "spec/yaml.hpp"

namespace warpcheck {

Launch read_launch(const Yaml& node, const std::vector<Datum>& data);

}  // namespace warpcheck
