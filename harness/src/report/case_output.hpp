#pragma once

#include <vector>

#include "history/store/lane_history.hpp"
#include "report/query_printer.hpp"

namespace warpcheck {

// A timeline for each lane, and what changed in which run. The samples are by run, then by lane.
void print_timelines(const QueryPrinter& out, const LaneHistory& history, const std::vector<LaneSample>& samples);

// Every field of each.
void print_results(const QueryPrinter& out, const LaneHistory& history, const std::vector<LaneSample>& samples);

}  // namespace warpcheck
