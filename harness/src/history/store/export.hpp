#pragma once

#include <functional>
#include <string_view>

#include "history/store/lane_history.hpp"

namespace warpcheck {

// Writes a run's chosen results as a record. The parts' final states come last, so a truncated copy imports as
// interrupted.
void export_run(const LaneHistory& history, RunIndex run, const std::function<void(std::string_view)>& write);

}  // namespace warpcheck
