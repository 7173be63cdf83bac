#pragma once

#include <string_view>

#include "model/run_part.hpp"

namespace warpcheck {

// Reads the variables of GitHub Actions, GitLab CI and Jenkins.
RunLinks links_from_ci_variables(std::string_view revision);

}  // namespace warpcheck
