#pragma once

#include <CLI/CLI.hpp>

#include <filesystem>
#include <functional>

#include "model/config.hpp"
#include "model/exit_code.hpp"

namespace warpcheck {

// The flags that every command takes.
struct CommonOptions {
  std::filesystem::path config_file;
  std::filesystem::path database;
  bool json = false;
  std::vector<std::string> framework_args;  // those after `--`, which only `run` and `list` take

  // Loads the config, with --db applied.
  Config config() const;
};

// A command is a function that adds its flags to the parser and returns what to do once they are read.
using Action = std::function<ExitCode(const CommonOptions&)>;

// Adds --toolkit, --arch, --device, --exclude-device and --driver.
void add_lane_flags(CLI::App& command, Selection& selection);
// Adds those, and the tag flags.
void add_selection_flags(CLI::App& command, Selection& selection);
// Adds --tag and --exclude-tag.
void add_tag_flags(CLI::App& command, Selection& selection);

}  // namespace warpcheck
