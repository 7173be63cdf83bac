#pragma once

#include <string>
#include <vector>

#include "history/analysis/changes.hpp"
#include "report/query_printer.hpp"

namespace warpcheck {

// Shortens a whole hash, and leaves any other revision as it is.
std::string short_commit(std::string revision);

// Returns the newest commits after `good` up to `bad` with their subjects, if the working directory's git knows both.
const std::vector<std::string>& commit_lines(const std::string& good, const std::string& bad);

// "revision 1a2b3c4d5e → 6f7a8b9c0d, numpy 2.0.1 → numpy 2.1.0, code_hash"
std::string difference_words(const std::vector<Difference>& changed);
// Gives `changed`, which lists the fields, and `changes`, which has their values too.
JsonRow difference_fields(const std::vector<Difference>& changed);

}  // namespace warpcheck
