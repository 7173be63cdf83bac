#pragma once

#include <nlohmann/json.hpp>

#include <filesystem>

#include "history/analysis/streaks.hpp"
#include "history/store/lane_history.hpp"

namespace warpcheck {

// Writes each case's timelines from `first_run` on into numbered scripts in `folder`, a few cases to each, so that the
// page loads only what it shows. Returns the index that the page holds: the runs, the grid and the list of cases.
nlohmann::json write_html_cases(const LaneHistory& history, const Streaks& streaks, RunIndex first_run,
                                const std::filesystem::path& folder);

// Returns JSON text that is safe inside an HTML script element.
std::string script_json(const nlohmann::json& value);

}  // namespace warpcheck
