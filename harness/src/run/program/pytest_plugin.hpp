#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/program.hpp"
#include "model/result.hpp"
#include "support/process.hpp"

namespace warpcheck {

// pytest's own flags cannot choose a test by its name in the report, and the report is lost if pytest dies. The plugin
// in harness/runtime/ mends both.

bool runs_pytest(const Program& program);

// Makes any pytest in this environment load the plugin, take `args` and write its journal to this file.
void add_pytest_variables(std::vector<std::string> args, const fs::path& journal, Environment& environment);

struct PytestJournal {
  std::vector<std::string> listed;
  std::map<std::string, Verdict> failures;
  std::string unfinished;

  static PytestJournal of(const std::string& text);
};

}  // namespace warpcheck
