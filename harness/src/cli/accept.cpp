#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "spec/fields.hpp"
#include "spec/known_file.hpp"
#include "spec/project.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

struct AcceptOptions {
  QueryOptions query;
  std::string why;
  bool prunes = false;
};

// A short name of a case could also be the start of a run's id, so a prefix counts only from six characters.
bool names_a_run(const Config& config, const std::string& word) {
  const auto is_meant = [&](const StoredRun& run) {
    return run.name == word || (word.size() >= 6 && run.name.starts_with(word));
  };
  return word == "latest" ||
         std::ranges::any_of(stored_runs({config.database, HistoryDatabase::Access::read}), is_meant);
}

std::set<std::string> all_instances(Config config) {
  config.case_defaults.reset();  // an entry for a case that has gone would be a mistake
  std::set<std::string> names;
  for (const Case& instance : load_cases(config, {})) names.insert(instance.name);
  return names;
}

ExitCode accept_failures(AcceptOptions options, const CommonOptions& common) {
  const std::string why(trim(options.why));
  if (why.empty() && !options.prunes) throw InputError("say why the failures are accepted with --why, or give --prune");
  const Config config = common.config();
  AcceptedFailures accepted(config);
  const std::size_t gone = options.prunes ? accepted.drop_all_but(all_instances(config)) : 0;

  std::vector<std::string>& cases = options.query.cases;
  if (!cases.empty() && names_a_run(config, cases[0])) {
    options.query.run = cases[0];
    cases.erase(cases.begin());
  }
  const OpenQuery query(common, options.query);
  if (!query.check_for_results()) return ExitCode::bad_input;
  const LaneHistory& history = query.history;
  std::vector<Result> results;
  for (const LaneSample& sample :
       history.samples_in(history.run_named("latest"), history.chosen_lanes(), SampleColumns::all))
    results.push_back(history.result_of(sample));

  const std::size_t dropped = gone + (options.prunes ? accepted.drop_passing(results) : 0);
  const std::size_t added = why.empty() ? 0 : accepted.accept(results, why);
  if (added + dropped > 0) accepted.save();
  for (const Result* pass : added > 0 ? accepted.covered_passes(results) : std::vector<const Result*>())
    query.out.remark(fmt::format("{} passes in {}, which no key of `known` tells from a failure; it will be xpass",
                                 pass->case_name, Slot::of(*pass).text()));
  if (query.out.wants_json()) {
    query.out.print_row({{"run", history.runs().back().name},
                         {"file", accepted.file().string()},
                         {"added", added},
                         {"dropped", dropped}});
  } else {
    query.out.remark(fmt::format("{}: {} of run {} accepted, {} dropped", shown_path(accepted.file()),
                                 counted(added, "failure"), history.runs().back().name, with_commas(dropped)));
  }
  return ExitCode::ok;
}

}  // namespace

Action define_accept(CLI::App& command) {
  auto options = std::make_shared<AcceptOptions>();
  command
      .add_option("run_and_cases", options->query.cases,
                  "A run (default: latest), and then names, globs, folders or files of cases")
      ->type_name("[RUN] [CASE]");
  command.add_option("--why", options->why, "Accept the failures, for this reason")->type_name("TEXT");
  command.add_flag("--prune", options->prunes, "Drop the entries that now pass, or whose case has gone");
  add_query_flags(command, options->query, nullptr);
  return [=](const CommonOptions& common) { return accept_failures(*options, common); };
}

}  // namespace warpcheck
