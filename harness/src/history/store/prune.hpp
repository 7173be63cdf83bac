#pragma once

#include <chrono>
#include <optional>
#include <vector>

#include "history/store/runs.hpp"

namespace warpcheck {

struct Retention {
  std::optional<std::chrono::days> age;
  std::optional<std::size_t> runs_a_label;
};

// The runs beyond either limit. Each label's newest run stays, since the next is judged against it, and so does a run
// of the last week that has not ended.
std::vector<StoredRun> runs_to_drop(const HistoryDatabase& database, const Retention& retention,
                                    std::chrono::sys_seconds now);

// Gives the space back to the file system.
void drop_runs(const HistoryDatabase& database, const std::vector<StoredRun>& runs);

}  // namespace warpcheck
