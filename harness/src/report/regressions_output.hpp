#pragma once

#include <string>
#include <vector>

#include "history/analysis/changes.hpp"
#include "report/query_printer.hpp"

namespace warpcheck {

// Regressions of one kind that began in the same run. Those of coverage are grouped by their reason, and the other
// kinds by case.
struct RegressionGroup {
  std::string_view kind;
  std::string detail;
  const LaneChange* example = nullptr;
  std::vector<const Slot*> slots;
  std::vector<std::string_view> cases;
};

// Returns the groups sorted by kind.
std::vector<RegressionGroup> group_regressions(const std::vector<LaneChange>& regressions);

void print_regressions(const QueryPrinter& out, const std::vector<LaneChange>& regressions);

}  // namespace warpcheck
