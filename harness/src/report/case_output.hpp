#pragma once

#include <vector>

#include "history/store/lane_history.hpp"
#include "report/query_printer.hpp"

namespace warpcheck {

// Prints a timeline for each lane, and what changed in which run. `samples` must be sorted by run, then by lane.
void print_timelines(const QueryPrinter& out, const LaneHistory& history, const std::vector<LaneSample>& samples);

// Prints every field of each sample. As text, outputs would bury each other, so several are printed only if
// `every_output` is set.
void print_results(const QueryPrinter& out, const LaneHistory& history, const std::vector<LaneSample>& samples,
                   bool every_output);

}  // namespace warpcheck
