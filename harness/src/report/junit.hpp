#pragma once

#include <string>

#include "history/analysis/run_verdict.hpp"

namespace warpcheck {

// Returns a report with one suite for each slot and one test for each result. Each gap in coverage becomes a test with
// an error, so that an incomplete run never appears to have passed.
std::string junit_xml(const HistoryDatabase& database, const RunVerdict& verdict);

}  // namespace warpcheck
