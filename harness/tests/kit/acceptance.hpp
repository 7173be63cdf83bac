#pragma once

#include "kit/sandbox.hpp"

namespace warpcheck::kit {

// Cases with known verdicts, among them real miscompiles and what a careless harness lets through.
fs::path acceptance_cases();

// Expects each row of expected.tsv for `where` (build, cpu or gpu) to hold, for the toolkits among the results.
void expect_accepted(const Rows& results, std::string_view where);

}  // namespace warpcheck::kit
