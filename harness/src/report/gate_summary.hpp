#pragma once

#include <string>
#include <vector>

#include "history/analysis/run_verdict.hpp"
#include "report/style.hpp"

namespace warpcheck {

// "failed: 3 new failures; 12 failed already in run X"
std::string gate_headline(const RunVerdict& verdict);

// The headline, the gaps and the cases at fault, for a terminal.
std::string gate_text(const RunVerdict& verdict, const Style& style);

// The same for a CI job's page, with a sentence for each group of failures. Its length is bounded.
std::string gate_markdown(const RunVerdict& verdict, const std::vector<std::string>& blame);

}  // namespace warpcheck
