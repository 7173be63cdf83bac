#pragma once

#include <optional>
#include <vector>

#include "history/store/lane_history.hpp"

namespace warpcheck {

// A lane's current status on one card, and the runs in which that status began.
struct Streak : LaneCard {
  std::optional<RunIndex> latest_run;
  bool is_lean = false;  // it then had as few registers and spills as it has ever had
  std::optional<RunIndex> last_checked;

  // The latest result that was plainly right or wrong. A skip, an error or a flaky result leaves the verdict unchanged.
  std::optional<RunIndex> verdict_run;
  Status verdict = Status::error;
  std::optional<RunIndex> first_bad;
  std::optional<RunIndex> last_good;  // the last good result before `first_bad`, which may be another card's
  // Of the runs aside from the main line, the newest counts if it has failed and the main line has not.
  std::optional<bool> counts_runs_aside;
  bool is_whole = false;  // no older result could change it

  bool is_failing() const { return verdict_run && is_steady_failure(verdict); }
  bool is_passing() const { return verdict_run && !is_steady_failure(verdict); }
};

// For each of history.lanes(), the streaks of the cards that have not left. A lane has none once the lanes that it
// stood in for have taken its place.
using Streaks = std::vector<std::vector<Streak>>;

// Which passes mend a failure.
enum class Passes { all, of_main_line };

// `runs` has the newest first.
Streaks lane_streaks(const LaneHistory& history, const std::vector<LaneIndex>& lanes, std::span<const RunIndex> runs,
                     Passes passes);
inline Streaks lane_streaks(const LaneHistory& history) {
  return lane_streaks(history, history.all_lanes(), history.newest_first(), Passes::of_main_line);
}

}  // namespace warpcheck
