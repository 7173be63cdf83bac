#pragma once

#include "history/store/lane_history.hpp"

namespace warpcheck {

// Returns whether the selection's toolkits, archs, devices and drivers match this slot, as it was in the stored
// environment.
bool chooses_slot(const Selection& selection, const StoredSlot& slot, const StoredEnvironment& environment);

}  // namespace warpcheck
