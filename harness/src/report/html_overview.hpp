#pragma once

#include <nlohmann/json.hpp>

#include <string>
#include <vector>

#include "history/analysis/streaks.hpp"
#include "report/html_report.hpp"

namespace warpcheck {

// Returns the data that the template shows above the grid: the latest run, blame, regressions, drift and flakiness.
nlohmann::json html_overview(const LaneHistory& history, const Streaks& streaks, RunIndex first_run,
                             const HtmlReportOptions& options);

// Returns the fragment of index.html that shows the case.
std::string link_to_case(std::string_view text);

}  // namespace warpcheck
