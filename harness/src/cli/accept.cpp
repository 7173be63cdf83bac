#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "history/analysis/run_verdict.hpp"
#include "lifecycle/accepting.hpp"
#include "report/change_sections.hpp"
#include "spec/fields.hpp"
#include "spec/known_file.hpp"
#include "spec/project.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/utf8.hpp"

namespace warpcheck {
namespace {

struct AcceptOptions {
  QueryOptions query;
  std::string why;
  bool prunes = false;
};

// Takes the run out of the arguments, if they begin with one.
void choose_run(QueryOptions& options, const Config& config) {
  const std::vector<StoredRun> runs = stored_runs({config.database, HistoryDatabase::Access::read});
  const std::string word = options.cases.empty() ? "" : options.cases[0];
  // A short name of a case could also be the start of a run's id, so a prefix counts only from six characters.
  const auto is_meant = [&](const StoredRun& run) {
    return run.name == word || (word.size() >= 6 && run.name.starts_with(word));
  };
  if (word == "latest" || std::ranges::any_of(runs, is_meant)) {
    options.run = word;
    options.cases.erase(options.cases.begin());
  }
}

std::set<std::string> all_instances(Config config) {
  config.case_defaults.reset();  // an entry for a case that has gone would be a mistake
  std::set<std::string> names;
  for (const Case& instance : load_cases(config, {})) names.insert(instance.name);
  return names;
}

ExitCode accept_failures(AcceptOptions options, const CommonOptions& common) {
  const std::string why = valid_utf8(trim(options.why));
  if (why.empty() && !options.prunes) throw InputError("say why the failures are accepted with --why, or give --prune");
  const Config config = common.config();
  AcceptedFile file(config);
  choose_run(options.query, config);
  const OpenQuery query(common, options.query, OpenQuery::Labels::one);
  if (!query.check_for_results()) return ExitCode::bad_input;
  const StoredRun& run = query.history.runs().back();
  Accepting accepting(query.history, file.entries, *query.config.accepted);
  const std::size_t dropped = options.prunes ? accepting.prune(all_instances(query.config)) : 0;

  std::vector<LaneChange> accepted;
  std::size_t failures = 0;
  std::set<std::string> failing_tests;
  if (!why.empty()) {
    accepted = accepting.accept_failures(why);
    failures = accepted.size();
    for (const LaneChange& failure : accepted) failing_tests.insert(failure.lane.case_name);
    // What a broken machine has left out is not what anybody means to give up.
    const bool is_complete = !judge_run(query.database, run, {.pool = query.config.pool}).is_incomplete();
    if (!is_complete) query.out.remark("the run is incomplete, so no loss of coverage is accepted");
    std::set kinds{Setback::slower};
    if (is_complete) kinds.insert(Setback::coverage);
    std::ranges::move(accepting.accept_shortfalls(why, kinds), std::back_inserter(accepted));
  }
  if (accepted.size() + dropped > 0) file.save();

  for (const Result* pass : failures > 0 ? accepting.covered_passes() : std::vector<const Result*>())
    query.out.remark(fmt::format("{} passes in {}, which no key of `known` tells from a failure; it will be xpass",
                                 pass->case_name, Slot::of(*pass).text()));
  const auto count = [&](Setback setback) { return std::ranges::count(accepted, setback, &LaneChange::setback); };
  if (query.out.wants_json()) {
    query.out.print_row({{"run", run.name},
                         {"file", file.path.string()},
                         {"added", failures},
                         {"coverage", count(Setback::coverage)},
                         {"slower", count(Setback::slower)},
                         {"dropped", dropped}});
  } else {
    if (!accepted.empty())
      query.out.print(sections_text(change_sections(accepted), query.out.style()).substr(1) + '\n');
    query.out.remark(fmt::format("{}: {} of run {} accepted, with {} lost and {} slower; {} dropped",
                                 shown_path(file.path), tests_in_lanes(failing_tests.size(), failures, "failing test"),
                                 run.name, counted(count(Setback::coverage), "lane"),
                                 with_commas(count(Setback::slower)), with_commas(dropped)));
  }
  return ExitCode::ok;
}

}  // namespace

Action define_accept(CLI::App& command) {
  auto options = std::make_shared<AcceptOptions>();
  command
      .add_option("run_and_cases", options->query.cases,
                  "A run (default: the latest with a label), and then names, globs, folders or files of cases")
      ->type_name("[RUN] [CASE]");
  command.add_option("--why", options->why, "Accept the failures, lost coverage and slowdowns, for this reason")
      ->type_name("TEXT");
  command.add_flag("--prune", options->prunes, "Drop the entries that are no longer needed");
  add_query_flags(command, options->query, nullptr);
  return [=](const CommonOptions& common) { return accept_failures(*options, common); };
}

}  // namespace warpcheck
