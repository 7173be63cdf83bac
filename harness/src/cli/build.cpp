#include "cli/commands.hpp"
#include "cli/run_flags.hpp"

namespace warpcheck {

Action define_build(CLI::App& command) {
  const auto request = std::make_shared<BuildRequest>();
  add_case_arguments(command, request->wanted, request->run.jobs);
  command.add_option("--bundle", request->bundle, "Write a folder that `run --bundle` executes with no compiler")
      ->type_name("DIR");
  add_run_log_flags(command, request->log);
  add_selection_flags(command, request->selection);
  command.remove_option(command.get_option("--driver"));  // a build serves every driver
  return [request, &command](const CommonOptions& common) {
    apply_common_flags(common, request->log);
    request->log.chosen = narrowing_arguments(command);
    const Config config = common.config();
    request->log.scope = scope_of(request->wanted, request->selection, config);
    return carry_out(*request, config);
  };
}

}  // namespace warpcheck
