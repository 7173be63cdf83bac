#pragma once

#include <span>

#include "history/store/runs.hpp"

namespace warpcheck {

// Marks the runs of another branch than the main one, and those of a commit that is older than an earlier run's. The
// main branch is the one that has been run on the most of the last days. `runs` has the oldest first.
void mark_runs_aside(std::span<StoredRun> runs);

}  // namespace warpcheck
