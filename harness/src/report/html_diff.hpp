#pragma once

#include <nlohmann/json.hpp>

#include "history/analysis/diff.hpp"

namespace warpcheck {

// Returns the data for the template of an upgrade page.
nlohmann::json html_diff(const Diff& diff);

}  // namespace warpcheck
