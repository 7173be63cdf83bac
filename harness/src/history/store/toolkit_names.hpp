#pragma once

#include <map>
#include <string>

#include "history/store/database.hpp"

namespace warpcheck {

// Returns the latest name of each toolkit that has had several. Two names mean one toolkit if they have had the same
// version and flags, and no run has used both.
std::map<std::string, std::string> latest_toolkit_names(const HistoryDatabase& database);

}  // namespace warpcheck
