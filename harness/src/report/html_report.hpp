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

// Writes index.html and the scripts that the page loads to show a case. Returns the path of index.html.
std::filesystem::path write_html_report(const LaneHistory& history, const HtmlReportOptions& options);

}  // namespace warpcheck
