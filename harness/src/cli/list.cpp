
#include <memory>

#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "spec/project.hpp"

namespace warpcheck {
namespace {

JsonRow listing_row(const Case& instance) {
  return {
      {"case_name", instance.name},
      {"case_hash", instance.hash},
      {"kind", instance.is_kernel_case() ? "kernel"
               : instance.program        ? "program"
                                         : "build-only"},
      {"file", instance.file.native()},
      {"tags", instance.tags},
      {"description", instance.description},
  };
}

}  // namespace

Action define_list(CLI::App& command) {
  const auto wanted = std::make_shared<std::vector<std::string>>();
  const auto selection = std::make_shared<Selection>();
  command.add_option("cases", *wanted, "Files, folders or names (default: all cases)")->type_name("PATH or NAME");
  add_tag_flags(command, *selection);
  return [wanted, selection](const CommonOptions& common) {
    const QueryPrinter out = printer_for(common);
    for (const Case& instance : load_cases(common.config(), *wanted, *selection)) {
      common.json ? out.print_row(listing_row(instance)) : out.print(instance.name + '\n');
    }
    return ExitCode::ok;
  };
}

}  // namespace warpcheck
