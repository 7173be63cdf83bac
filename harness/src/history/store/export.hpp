#pragma once

#include <functional>
#include <string_view>

#include "history/store/lane_history.hpp"

namespace warpcheck {

// Writes a run's chosen results in the form of a record, so that a copy which is cut short imports as interrupted.
void export_run(const LaneHistory& history, RunIndex run, const std::function<void(std::string_view)>& write);

}  // namespace warpcheck
