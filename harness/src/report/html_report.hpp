#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "history/analysis/run_verdict.hpp"

namespace warpcheck {

struct HtmlReportOptions {
  std::filesystem::path folder;
  std::size_t runs = 90;
  RunVerdict verdict;  // on the last run
  std::shared_ptr<const Acceptances> accepted;
  std::vector<std::string> sides;  // two words for each upgrade page beyond the usual ones
};

// Writes index.html and the scripts that the page loads to show a case. Returns the path of index.html.
std::filesystem::path write_html_report(const LaneHistory& history, const HtmlReportOptions& options);

}  // namespace warpcheck
