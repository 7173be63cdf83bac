#pragma once

#include "model/datum.hpp"
#include "model/launch.hpp"
#include "spec/fields.hpp"

namespace warpcheck {

// These read the keys beside `tensor_map` and `texture`, and refuse what the driver or the hardware would.
TensorMap read_tensor_map(const Yaml& node, const Datum& buffer);
Texture read_texture(const Yaml& node, const Datum& buffer);

}  // namespace warpcheck
