#include <fmt/format.h>

#include <memory>
#include <set>

#include "cli/commands.hpp"
#include "spec/project.hpp"
#include "support/text.hpp"

namespace warpcheck {

Action define_check(CLI::App& command) {
  const auto wanted = std::make_shared<std::vector<std::string>>();
  command.add_option("cases", *wanted, "Files, folders or names (default: all cases)")->type_name("PATH or NAME");
  return [wanted](const CommonOptions& common) {
    const std::vector<Case> instances = load_cases(common.config(), *wanted);
    std::set<std::string> files;
    for (const Case& instance : instances) files.insert(instance.file);
    if (common.json) {
      fmt::print("{{\"cases\":{},\"instances\":{}}}\n", files.size(), instances.size());
    } else {
      fmt::print("No mistakes in {} ({}).\n", counted(files.size(), "case"), counted(instances.size(), "instance"));
    }
    return ExitCode::ok;
  };
}

}  // namespace warpcheck
