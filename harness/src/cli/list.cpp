#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <memory>

#include "cli/commands.hpp"
#include "spec/project.hpp"

namespace warpcheck {
namespace {

std::string listing_json(const Case& instance) {
  const nlohmann::ordered_json object{
      {"case_name", instance.name},
      {"case_hash", instance.hash},
      {"kind", instance.is_kernel_case() ? "kernel"
               : instance.program        ? "program"
                                         : "build-only"},
      {"file", instance.file.native()},
      {"tags", instance.tags},
      {"description", instance.description},
  };
  return object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

}  // namespace

Action define_list(CLI::App& command) {
  const auto wanted = std::make_shared<std::vector<std::string>>();
  const auto selection = std::make_shared<Selection>();
  command.add_option("cases", *wanted, "Files, folders or names (default: all cases)")->type_name("PATH or NAME");
  add_tag_flags(command, *selection);
  return [wanted, selection](const CommonOptions& common) {
    for (const Case& instance : load_cases(common.config(), *wanted, *selection)) {
      fmt::print("{}\n", common.json ? listing_json(instance) : instance.name);
    }
    return ExitCode::ok;
  };
}

}  // namespace warpcheck
