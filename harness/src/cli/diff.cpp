#include <algorithm>

#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "cli/run_flags.hpp"
#include "history/analysis/run_sides.hpp"
#include "lifecycle/outputs.hpp"
#include "report/diff_output.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

struct DiffOptions {
  std::string before;
  std::string after = "latest";
  QueryOptions query;
  GateOptions gate;
};

Diff diff_for(const DiffOptions& options, const LaneHistory& history) {
  // A run's id may hold "=" too.
  const auto is_side = [&](const std::string& word) {
    return contains(word, "=") &&
           std::ranges::none_of(history.runs(), [&](const StoredRun& run) { return run.name.starts_with(word); });
  };
  if (is_side(options.before) || is_side(options.after))
    return RunSides(history, history.run_named("latest")).compare(options.before, options.after);
  const RunIndex before = history.run_named(options.before);
  const RunIndex after = history.run_named(options.after);
  if (before == after) throw InputError("both sides are run " + history.runs()[after].name);
  return compare_runs(history, before, after);
}

}  // namespace

Action define_diff(CLI::App& command) {
  auto options = std::make_shared<DiffOptions>();
  command
      .add_option("before", options->before, "A run, or a side of one run: toolkit=12.9, driver=580, device_name=H100")
      ->type_name("RUN or SIDE")
      ->required();
  command.add_option("after", options->after, "The run (default: latest) or side to compare it with")
      ->type_name("RUN or SIDE");
  add_case_arguments(command, options->query);
  add_query_flags(command, options->query, "The run whose sides are compared (default: latest)");
  add_markdown_flag(command, options->gate);
  add_fail_on_flag(command, options->gate, "nothing");
  return [=](const CommonOptions& common) {
    const FailOn fail_on = FailOn::of(options->gate.fail_on);
    const OpenQuery query(common, options->query);
    refuse_to_overwrite({options->gate.markdown}, query.config);
    clear_reports(options->gate);
    const Diff diff = diff_for(*options, query.history);
    if (query.check_for_results()) print_diff(query.out, diff);
    if (!options->gate.markdown.empty()) write_file(options->gate.markdown, diff_markdown(diff));
    if (options->gate.fail_on.empty()) return ExitCode::ok;

    if (diff.is_inconclusive()) return ExitCode::incomplete;
    if (colour_of(diff) == Status::fail) return ExitCode::failed;
    const auto counts = [&](const LaneChange& change) { return fail_on.setbacks.contains(change.setback); };
    const bool old_ones_count = std::ranges::count(options->gate.fail_on, "any") > 0 && !diff.old_failures.empty();
    return old_ones_count || std::ranges::any_of(diff.changes, counts) ? ExitCode::failed : ExitCode::ok;
  };
}

}  // namespace warpcheck
