#pragma once

namespace warpcheck {

// Parses the command line, runs its command and returns the exit code.
int run_command_line(int argc, char** argv) noexcept;

}  // namespace warpcheck
