#include "run/program/pytest_plugin.hpp"

#include <nlohmann/json.hpp>

#include <set>

#include "support/embedded.hpp"
#include "support/system.hpp"
#include "support/text.hpp"

namespace warpcheck {

bool runs_pytest(const Program& program) {
  return program.reports == Program::Reports::junit && program.command && program.command->mentions("pytest");
}

void add_pytest_variables(std::vector<std::string> args, const fs::path& journal, Environment& environment) {
  const auto extend = [&](const char* name, const std::string& more, const char* separator) {
    const auto own = environment.contains(name) ? environment.at(name) : environment_variable(name);
    environment[name] = own ? *own + separator + more : more;
  };
  const fs::path plugin_folder = journal.parent_path() / "pytest";
  write_file(plugin_folder / "warpcheck_pytest.py", embedded_file("runtime/warpcheck_pytest.py"));
  extend("PYTHONPATH", plugin_folder, ":");
  extend("PYTEST_PLUGINS", "warpcheck_pytest", ",");
  args.insert(args.end(), {"--continue-on-collection-errors", "--warpcheck-journal=" + journal.string()});
  extend("PYTEST_ADDOPTS", shell_command(args), " ");
}

PytestJournal PytestJournal::of(const std::string& text) {
  PytestJournal journal;
  std::set<std::string> seen;
  std::set<std::string> running;
  for (const std::string& line : split(text, '\n')) {
    // A crash may have cut the last line off.
    const auto row = nlohmann::json::parse(line, nullptr, false);
    if (!row.is_array()) continue;
    const auto [event, name, message] = row.get<std::tuple<std::string, std::string, std::string>>();
    if (event == "listed" && seen.insert(name).second) journal.listed.push_back(name);
    if (event == "started") running.insert(name);
    if (event == "failed") journal.failures.emplace(name, Verdict::failed(Cause::mismatch, shorten(message, 3000)));
    if (event == "ended") running.erase(name);
  }
  if (running.size() == 1) journal.unfinished = *running.begin();
  return journal;
}

}  // namespace warpcheck
