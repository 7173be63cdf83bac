#include "cli/commands.hpp"

#include <vector>

namespace warpcheck {

std::span<const CommandEntry> all_commands() {
  static const std::vector<CommandEntry> commands{
      // Cases.
      {"check", "Validate the config and the cases", "warpcheck check cases/math", define_check},
      {"list", "Print the name of each instance", "warpcheck list --tag smoke", define_list},

      // Running.

      // History.

      // Diagnosis.
  };
  return commands;
}

}  // namespace warpcheck
