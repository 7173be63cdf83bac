#pragma once

#include "bisect/bisection.hpp"
#include "report/query_printer.hpp"

namespace warpcheck {

// Prints the range and each try as it goes. The printer must outlive the observer.
BisectObserver bisect_progress(const QueryPrinter& out);

void print_bisection(const QueryPrinter& out, const BisectReport& report);

}  // namespace warpcheck
