#pragma once

#include <memory>

#include "run/job.hpp"
#include "run/program/program_reports.hpp"

namespace warpcheck {

// Returns the framework of a program with `reports: junit`. The program's own command writes the report. Which
// framework is behind that command is found out only when a test has to be listed or chosen.
std::unique_ptr<Framework> junit_framework_for(const Job& job);

}  // namespace warpcheck
