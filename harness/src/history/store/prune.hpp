#pragma once

#include <chrono>
#include <optional>
#include <set>
#include <vector>

#include "history/store/runs.hpp"

namespace warpcheck {

struct Retention {
  std::optional<std::chrono::days> age;
  std::optional<std::size_t> runs_a_label;
  std::set<std::string> keep_from;  // these runs stay, and so do the later ones with their label
};

// Returns the runs that exceed either limit. Each label's newest run is kept, because the next run is judged against
// it. A run that started in the last week and has not ended is also kept.
std::vector<StoredRun> runs_to_drop(const HistoryDatabase& database, const Retention& retention,
                                    std::chrono::sys_seconds now);

// Deletes the runs and the rows that only they used, and gives the space back to the file system.
void drop_runs(const HistoryDatabase& database, const std::vector<StoredRun>& runs);

}  // namespace warpcheck
