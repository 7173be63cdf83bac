#pragma once

#include "history/analysis/flakiness.hpp"
#include "report/query_printer.hpp"

namespace warpcheck {

void print_flakiness(const QueryPrinter& out, const LaneHistory& history, const Flakiness& flakiness);

}  // namespace warpcheck
