#include "cli/commands.hpp"
#include "cli/run_flags.hpp"

namespace warpcheck {

Action define_run(CLI::App& command) {
  const auto request = std::make_shared<RunRequest>();
  add_case_arguments(command, request->wanted, request->run.jobs);
  command.add_option("--bundle", request->bundle, "Run what `build --bundle` wrote, with no compiler")
      ->type_name("DIR");
  command.add_option("--sanitize", request->sanitize, "Also run each case under this tool of compute-sanitizer")
      ->type_name("TOOL")
      ->check(CLI::IsMember(sanitizer_tools));
  command.add_flag("--slurm", request->slurm, "Build here, and execute on the config's Slurm nodes")
      ->excludes("--bundle");
  command.add_option("--failed", request->failed, "Rerun only what failed in this run, as a new run")->type_name("RUN");
  command.add_option("--artifacts", request->artifacts.folder, "Keep each failure's image, log, values and bundle")
      ->type_name("DIR");
  command.add_option("--artifacts-size", request->artifacts.megabytes, "The most to keep (default 1024)")
      ->type_name("MB")
      ->check(CLI::Range(1, 1 << 30).description(""))
      ->needs("--artifacts");
  add_run_log_flags(command, request->log);
  command.add_option("--resume", request->resume, "Do what this run has no verdict for; repeat its other arguments")
      ->type_name("RUN");
  command.add_flag("--update-golden", request->update_golden, "Write the cases' golden files, if all lanes agree")
      ->excludes("--bundle", "--slurm", "--failed", "--resume");
  add_selection_flags(command, request->selection);
  return [request, &command](const CommonOptions& common) {
    apply_common_flags(common, request->log);
    request->log.chosen = narrowing_arguments(command);
    return carry_out(*request, common.config());
  };
}

}  // namespace warpcheck
