#include <fmt/format.h>
#include <re2/re2.h>

#include "cli/commands.hpp"
#include "cli/run_flags.hpp"

namespace warpcheck {
namespace {

void add_sharing_flags(CLI::App& command, RunRequest& request) {
  const auto read_parallel = [&](const std::string& text) {
    request.run.parallel = count_or("auto", text);
    if (!request.run.parallel)
      throw InputError(fmt::format("--parallel: write auto or a number from 1 to {}", largest_count));
  };
  const auto read_shard = [&](const std::string& text) {
    Shard& shard = request.shard;
    if (!RE2::FullMatch(text, R"((\d+)/(\d+))", &shard.number, &shard.count) || shard.number < 1 ||
        shard.number > shard.count || shard.count > largest_count)
      throw InputError(
          fmt::format("--shard: write K/N, where K counts from 1 to N and N is at most {}", largest_count));
  };
  command.add_option_function<std::string>("--parallel", read_parallel, "Tests of a suite that share a GPU")
      ->type_name("N or auto");
  command.add_flag("--spread", request.run.spread, "Run each test on one card of each model, not on all")
      ->excludes("--failed", "--update-golden");
  command.add_option_function<std::string>("--shard", read_shard, "Run one of N shares of the tests")
      ->type_name("K/N")
      ->excludes("--failed", "--update-golden", "--slurm");
  command.add_option("--times", request.times, "A record by whose times all the shards are balanced")
      ->type_name("FILE")
      ->needs("--shard");
  command.add_flag("--fail-fast", request.log.fails_fast, "Stop at the first failure")
      ->excludes("--fail-on", "--update-golden");
}

}  // namespace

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
  add_sharing_flags(command, *request);
  add_selection_flags(command, request->selection);
  return [request, &command](const CommonOptions& common) {
    apply_common_flags(common, request->log);
    request->log.chosen = narrowing_arguments(command);
    request->selection.framework_args = common.framework_args;
    if (!common.framework_args.empty()) request->log.chosen.push_back("-- " + shell_command(common.framework_args));
    const Config config = common.config();
    request->log.scope = scope_of(request->wanted, request->selection, config);
    return carry_out(*request, config);
  };
}

}  // namespace warpcheck
