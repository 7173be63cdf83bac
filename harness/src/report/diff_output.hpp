#pragma once

#include <string>

#include "history/analysis/diff.hpp"
#include "report/query_printer.hpp"

namespace warpcheck {

// "No: toolkit 12.9.86 → toolkit 13.5.37: 2 cases broke, 1 slower". Only two sides get a yes or no.
std::string diff_headline(const Diff& diff);
// Says how many lanes are unchanged, and gives the geometric mean of the time ratios.
std::string diff_footer(const Diff& diff);
Status colour_of(const Diff& diff);

void print_diff(const QueryPrinter& out, const Diff& diff);
std::string diff_markdown(const Diff& diff);

}  // namespace warpcheck
