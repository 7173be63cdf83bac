#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "history/store/lane_history.hpp"

namespace warpcheck {

struct HtmlReportOptions {
  std::filesystem::path folder;
  std::size_t runs = 90;
  std::map<std::string, int> pool;
};

// Writes index.html, whose path it returns, and the scripts that it loads to show a case.
std::filesystem::path write_html_report(const LaneHistory& history, const HtmlReportOptions& options);

}  // namespace warpcheck
