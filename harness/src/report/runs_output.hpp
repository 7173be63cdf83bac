#pragma once

#include <span>

#include "history/analysis/run_diff.hpp"
#include "report/query_printer.hpp"

namespace warpcheck {

// Returns a row with run, started, label, revision, state, results, and a count for each status.
JsonRow run_fields(const StoredRun& run);

void print_runs(const QueryPrinter& out, std::span<const StoredRun> runs);

void print_diff(const QueryPrinter& out, const LaneHistory& history, RunIndex before, RunIndex after);

}  // namespace warpcheck
