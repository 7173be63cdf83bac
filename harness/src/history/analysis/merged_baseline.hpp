#pragma once

#include <vector>

#include "history/store/lane_history.hpp"

namespace warpcheck {

// Several runs as the earlier side of a comparison, where the older ones fill in what the newer ones did not check.
struct MergedBaseline {
  // `runs` has the newest first. The run `judged` need have no lane that `always_left_out` covers.
  MergedBaseline(const LaneHistory& history, const std::vector<RunIndex>& runs, RunIndex judged,
                 LeftOut always_left_out);

  std::vector<LaneSample> samples;  // sorted by lane
  std::vector<LeftOut> left_out;    // for each lane of the history
};

}  // namespace warpcheck
