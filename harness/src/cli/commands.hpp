#pragma once

#include <span>

#include "cli/command.hpp"

namespace warpcheck {

struct CommandEntry {
  const char* name;
  const char* summary;  // empty hides a command that warpcheck starts itself
  const char* example;
  Action (*define)(CLI::App&);
};

std::span<const CommandEntry> all_commands();

// Each is defined in the file of its name.

// Cases.
Action define_check(CLI::App& command);
Action define_list(CLI::App& command);

// Running.

// History.

// Diagnosis.

}  // namespace warpcheck
