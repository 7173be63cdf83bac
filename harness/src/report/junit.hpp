#pragma once

#include <string>

#include "history/analysis/run_verdict.hpp"

namespace warpcheck {

// One suite for each toolkit, arch and device, and one test for each result. Each gap is a test in error, so that an
// incomplete run never reads as green.
std::string junit_xml(const HistoryDatabase& database, const RunVerdict& verdict);

}  // namespace warpcheck
