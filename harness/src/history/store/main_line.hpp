#pragma once

#include <span>

#include "history/store/runs.hpp"

namespace warpcheck {

// Marks the runs of other branches, of older commits and of uncommitted edits, by the rules in docs/causes.md. `runs`
// has the oldest first.
void mark_runs_aside(std::span<StoredRun> runs);

}  // namespace warpcheck
