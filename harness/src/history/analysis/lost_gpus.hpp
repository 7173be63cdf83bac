#pragma once

#include <vector>

#include "history/analysis/streaks.hpp"

namespace warpcheck {

struct AbsentLane {
  LaneIndex lane = 0;
  RunIndex first_missed = 0;
};

// The checked lanes of each GPU that has no results since a later run of the same label did most of its builds
// without it. A run of a few cases or toolkits is not such a run.
std::vector<AbsentLane> lanes_of_lost_gpus(const LaneHistory& history, const std::vector<LaneStreak>& streaks);

}  // namespace warpcheck
