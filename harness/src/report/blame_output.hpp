#pragma once

#include "history/analysis/blame.hpp"
#include "report/query_printer.hpp"

namespace warpcheck {

void print_blame(const QueryPrinter& out, const LaneHistory& history, const std::vector<BlameGroup>& groups);

}  // namespace warpcheck
