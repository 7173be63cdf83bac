#pragma once

#include "cli/command.hpp"
#include "lifecycle/request.hpp"

namespace warpcheck {

// Adds the arguments that name cases, and --jobs.
void add_case_arguments(CLI::App& command, std::vector<std::string>& wanted, unsigned& jobs);
CLI::Validator run_id_rule();
void add_run_log_flags(CLI::App& command, RunLogOptions& options);
void add_markdown_flag(CLI::App& command, GateOptions& options);
void add_fail_on_flag(CLI::App& command, GateOptions& options, const std::string& by_default);
// Adds --fail-on and --baseline.
void add_rule_flags(CLI::App& command, GateOptions& options);
void add_gap_flag(CLI::App& command, GateOptions& options);
void add_gate_flags(CLI::App& command, GateOptions& options);

// Copies --json into the options, and adds --config to the rerun commands that a run suggests.
void apply_common_flags(const CommonOptions& common, RunLogOptions& options);
// Returns the arguments by which a run may do less than the config asks for.
std::vector<std::string> narrowing_arguments(const CLI::App& command);
Scope scope_of(const std::vector<std::string>& wanted, const Selection& flags, const Config& config);

}  // namespace warpcheck
