#pragma once

#include <string>
#include <vector>

#include "history/analysis/regressions.hpp"
#include "report/query_printer.hpp"

namespace warpcheck {

// Regressions of one kind that began in the same run. Coverage regressions are grouped by their reason, such as a lost
// GPU, and the other kinds by case.
struct RegressionGroup {
  const Regression* example = nullptr;
  std::vector<LaneIndex> lanes;
  std::vector<std::string_view> cases;
};

std::vector<RegressionGroup> group_regressions(const LaneHistory& history, const std::vector<Regression>& regressions);

void print_regressions(const QueryPrinter& out, const LaneHistory& history, const std::vector<Regression>& regressions);

}  // namespace warpcheck
