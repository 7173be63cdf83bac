#pragma once

#include "cli/command.hpp"
#include "lifecycle/request.hpp"

namespace warpcheck {

// Adds the arguments that name cases, and --jobs.
void add_case_arguments(CLI::App& command, std::vector<std::string>& wanted, unsigned& jobs);
CLI::Validator run_id_rule();
void add_run_log_flags(CLI::App& command, RunLogOptions& options);
// Adds --markdown and --fail-on.
void add_verdict_flags(CLI::App& command, GateOptions& options, const std::string& by_default);
void add_gate_flags(CLI::App& command, GateOptions& options);

// Copies --json into the options, and adds --config to the rerun commands that a run suggests.
void apply_common_flags(const CommonOptions& common, RunLogOptions& options);
// Returns the arguments by which a run may do less than the config asks for.
std::vector<std::string> narrowing_arguments(const CLI::App& command);

}  // namespace warpcheck
