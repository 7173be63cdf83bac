#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "history/store/lane_history.hpp"

namespace warpcheck {

struct HtmlReportOptions {
  std::filesystem::path folder;
  std::size_t runs = 90;
  std::map<std::string, int> pool;
  std::vector<std::string> sides;  // two words for each upgrade page beyond the usual ones
};

// Writes index.html and the scripts that the page loads to show a case. Returns the path of index.html. `twin` is the
// same history through another connection, so that the scripts can be written while the page is worked out.
std::filesystem::path write_html_report(const LaneHistory& history, const LaneHistory& twin,
                                        const HtmlReportOptions& options);

}  // namespace warpcheck
