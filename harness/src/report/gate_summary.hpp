#pragma once

#include <string>
#include <vector>

#include "history/analysis/run_verdict.hpp"
#include "report/style.hpp"

namespace warpcheck {

// "failed: 3 new failures; 12 failed already in run X"
std::string gate_headline(const RunVerdict& verdict);

// Returns what was lost, slowed or changed since the baseline, or an empty string.
std::string setbacks_text(const RunVerdict& verdict, const Style& style);

// Returns the cases at fault, the gaps, the setbacks and the headline, formatted for a terminal.
std::string gate_text(const RunVerdict& verdict, const Style& style);

// Returns the same summary as Markdown of bounded length, for a CI job's page. `blame` has a sentence for each group of
// failures.
std::string gate_markdown(const RunVerdict& verdict, const std::vector<std::string>& blame);

}  // namespace warpcheck
