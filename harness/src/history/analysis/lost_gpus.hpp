#pragma once

#include <vector>

#include "history/analysis/streaks.hpp"

namespace warpcheck {

struct AbsentLane {
  LaneIndex lane = 0;
  RunIndex first_missed = 0;
};

// Returns the previously checked lanes of each lost GPU. A GPU is lost if, after its last result, a run with the same
// label did most of the GPU's builds without it. A run of only a few cases or toolkits therefore loses no GPU.
std::vector<AbsentLane> lanes_of_lost_gpus(const LaneHistory& history, const std::vector<LaneStreak>& streaks);

}  // namespace warpcheck
