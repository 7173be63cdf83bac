#pragma once

#include <span>

#include "history/store/runs.hpp"
#include "report/query_printer.hpp"

namespace warpcheck {

// Returns a row with run, started, label, revision, state, results, and a count for each status.
JsonRow run_fields(const StoredRun& run);

void print_runs(const QueryPrinter& out, std::span<const StoredRun> runs);

}  // namespace warpcheck
