#pragma once

#include <string>
#include <vector>

#include "history/analysis/drift.hpp"
#include "report/query_printer.hpp"

namespace warpcheck {

// "toolkit 12.9.86 → 13.0.88"
std::string drift_cause_words(const Drift& drift);
// "2 → 1 ulp", or nothing where no error was measured.
std::string drift_error_words(const Drift& drift);

void print_drift(const QueryPrinter& out, const std::vector<Drift>& drifts);

}  // namespace warpcheck
