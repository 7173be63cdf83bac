#pragma once

#include <span>
#include <vector>

#include "cli/command.hpp"

namespace warpcheck {

struct CommandEntry {
  const char* name;
  const char* summary;  // empty for an internal command, which --help hides
  const char* example;
  Action (*define)(CLI::App&);
};

struct CommandGroup {
  const char* heading;
  std::vector<CommandEntry> commands;
};

std::span<const CommandGroup> all_commands();

// Each define_NAME is in NAME.cpp, except that `worker` and `evaluate` are in internal.cpp.

// Cases.
Action define_init(CLI::App& command);
Action define_check(CLI::App& command);
Action define_list(CLI::App& command);

// Running.
Action define_run(CLI::App& command);
Action define_build(CLI::App& command);
Action define_doctor(CLI::App& command);
Action define_worker(CLI::App& command);
Action define_evaluate(CLI::App& command);
Action define_values(CLI::App& command);

// History.
Action define_gate(CLI::App& command);
Action define_runs(CLI::App& command);
Action define_history(CLI::App& command);
Action define_show(CLI::App& command);
Action define_diff(CLI::App& command);
Action define_accept(CLI::App& command);
Action define_regressions(CLI::App& command);
Action define_blame(CLI::App& command);
Action define_drift(CLI::App& command);
Action define_flaky(CLI::App& command);
Action define_report(CLI::App& command);
Action define_sql(CLI::App& command);
Action define_export(CLI::App& command);
Action define_import(CLI::App& command);
Action define_prune(CLI::App& command);

// Diagnosis.
Action define_bisect(CLI::App& command);
Action define_triage(CLI::App& command);
Action define_repro(CLI::App& command);
Action define_hunt(CLI::App& command);

}  // namespace warpcheck
