#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "report/runs_output.hpp"

namespace warpcheck {
namespace {

// Counts only the chosen lanes, and leaves out the runs that have none of them.
std::vector<StoredRun> narrowed_runs(const LaneHistory& history) {
  std::vector<StoredRun> runs = history.runs();
  for (StoredRun& run : runs) run.counts = {};
  history.walk(history.chosen_lanes(), history.newest_first(), SampleColumns::brief, [&](Cards cards) {
    for (const LaneSample& sample : cards) ++runs[sample.run].counts[sample.status];
    return Walk::on;
  });
  std::erase_if(runs, [](const StoredRun& run) { return run.counts.total() == 0; });
  return runs;
}

}  // namespace

Action define_runs(CLI::App& command) {
  auto options = std::make_shared<QueryOptions>();
  auto last = std::make_shared<std::size_t>(0);
  add_case_arguments(command, *options);
  add_query_flags(command, *options, only_this_run);
  add_last_flag(command, *last);
  return [=](const CommonOptions& common) {
    const OpenQuery query(common, *options);
    const LaneHistory& history = query.history;
    const bool narrowed = !options->cases.empty() || options->selection != Selection();
    std::vector<StoredRun> runs = narrowed ? narrowed_runs(history) : history.runs();
    if (!options->run.empty()) std::erase_if(runs, [&](const auto& run) { return run.id != history.runs().back().id; });
    print_runs(query.out, std::span(runs).last(*last == 0 ? runs.size() : std::min(*last, runs.size())));
    return ExitCode::ok;
  };
}

}  // namespace warpcheck
