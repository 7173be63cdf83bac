#include "cli/commands.hpp"

#include <vector>

namespace warpcheck {

std::span<const CommandEntry> all_commands() {
  static const std::vector<CommandEntry> commands{
      // Cases.

      // Running.

      // History.

      // Diagnosis.
  };
  return commands;
}

}  // namespace warpcheck
