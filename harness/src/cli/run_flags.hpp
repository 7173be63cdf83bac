#pragma once

#include "cli/command.hpp"
#include "lifecycle/request.hpp"

namespace warpcheck {

// Adds the arguments that name cases, and --jobs.
void add_case_arguments(CLI::App& command, std::vector<std::string>& wanted, unsigned& jobs);
void add_run_log_flags(CLI::App& command, RunLogOptions& options);
void add_gate_flags(CLI::App& command, GateOptions& options);

// Copies --json into the options, and adds --config to the rerun commands that a run suggests.
void apply_common_flags(const CommonOptions& common, RunLogOptions& options);

}  // namespace warpcheck
