#pragma once

#include "history/store/lane_history.hpp"

namespace warpcheck {

// Whether `run`'s choosing flags would choose this slot where it stood in this environment.
bool chooses_slot(const Selection& selection, const StoredSlot& slot, const StoredEnvironment& environment);

}  // namespace warpcheck
