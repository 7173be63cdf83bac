#pragma once

#include <optional>
#include <vector>

#include "history/store/lane_history.hpp"

namespace warpcheck {

// A lane's current status, and the runs in which that status began.
struct LaneStreak {
  std::optional<RunIndex> latest_run;
  Status latest = Status::error;
  std::optional<RunIndex> last_checked;
  std::optional<RunIndex> first_unchecked;  // the first result after `last_checked`

  // The latest result that was plainly right or wrong. A skip, an error or a flaky result leaves the verdict unchanged.
  std::optional<RunIndex> verdict_run;
  Status verdict = Status::error;
  std::optional<RunIndex> first_bad;
  std::optional<RunIndex> last_good;  // the last good result before `first_bad`

  bool is_failing() const { return verdict_run && is_wrong(verdict); }
  bool is_passing() const { return verdict_run && !is_wrong(verdict); }
};

// Returns one streak for each of history.lanes(), in the same order. It is empty if other lanes have taken that one's
// place.
std::vector<LaneStreak> lane_streaks(const LaneHistory& history);

// Returns whether a result of a whole program in its slot stands for a test in that one.
bool covers_test(const Slot& program, const Slot& test);

// Calls `visit` with the lanes of each build: one case, toolkit and arch. A lane with no device comes first.
void for_each_build(const LaneHistory& history, const std::function<void(std::span<const LaneIndex>)>& visit);

}  // namespace warpcheck
