#include "cli/query_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "history/analysis/run_verdict.hpp"
#include "model/test_id.hpp"
#include "spec/project.hpp"
#include "spec/wanted_names.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

// Returns a predicate that tells whether the options choose a case. Case files are read only for paths and tags,
// so a deleted case can still be queried by name.
std::function<bool(const TestId&)> case_chooser(const Config& config, const QueryOptions& options) {
  std::set<std::string> from_files;
  for (const std::string& wanted : options.cases) {
    const fs::path path = wanted.substr(0, wanted.find('['));
    std::error_code unusable;
    const bool is_yaml = path.extension() == ".yaml" || path.extension() == ".yml";
    const bool in_cases = std::ranges::any_of(config.cases, [&](const fs::path& folder) {
      return (fs::absolute(path, unusable).lexically_normal() / "").native().starts_with((folder / "").native());
    });

    if (fs::exists(path, unusable) && (is_yaml || in_cases)) {
      for (const Case& instance : load_cases(config, {wanted})) from_files.insert(instance.name);
    }
  }
  std::set<std::string> tagged;
  std::set<std::string> excluded;
  const Selection& selection = options.selection;
  if (!selection.tags.empty() || !selection.excluded_tags.empty()) {
    for (const Case& instance : load_cases(config, {})) {
      (tags_choose(selection, instance) ? tagged : excluded).insert(instance.name);
    }
  }
  return [=, names = WantedNames(options.cases), wants_all = options.cases.empty(),
          needs_tag = !selection.tags.empty()](const TestId& id) {
    const auto is_in = [&](const std::set<std::string>& instances) {
      return !instances.empty() && instances.contains(std::string(id.instance));
    };

    return (wants_all || !names.choosing(id.text()).empty() || is_in(from_files)) && (!needs_tag || is_in(tagged)) &&
           !is_in(excluded);
  };
}

std::string nearest_case_hint(const HistoryDatabase& database, const std::string& wanted) {
  std::set<std::string> names;
  for (auto rows = database.prepare("SELECT name, test FROM cases"); rows.next();) {
    const TestId id = TestId::ending_in(rows.view(0), rows.view(1));
    names.emplace(id.without_parameters());
    if (!id.test.empty()) names.insert(id.text());
  }
  return did_you_mean(wanted, {names.begin(), names.end()});
}

HistoryFilter filter_for(const OpenQuery& query, OpenQuery::Labels labels) {
  const QueryOptions& options = query.options;
  HistoryFilter filter{case_chooser(query.config, options), options.selection, std::nullopt, options.run};
  if (!options.label.empty()) filter.label = options.label;
  if (labels == OpenQuery::Labels::all) return filter;
  std::vector<StoredRun> runs = stored_runs(query.database);
  std::erase_if(runs, [&](const StoredRun& run) { return run.label != filter.label.value_or(run.label); });
  if (runs.empty()) return filter;
  const StoredRun& last = options.run.empty() ? *latest_proper_run(runs) : find_run(runs, options.run);
  filter.label = last.label;
  filter.last_run = last.name;
  return filter;
}

}  // namespace

CLI::Option* add_case_arguments(CLI::App& command, QueryOptions& options) {
  return command.add_option("case", options.cases, "A case's name, a glob, a folder or a case file")->type_name("CASE");
}

void add_query_flags(CLI::App& command, QueryOptions& options, const char* run_help) {
  add_selection_flags(command, options.selection);
  if (run_help != nullptr) command.add_option("--run", options.run, run_help)->type_name("RUN");
  command.add_option("--label", options.label, "Only runs with this label")->type_name("LABEL");
}

void add_last_flag(CLI::App& command, std::size_t& runs) {
  command.add_option("--last", runs, "Only the last N runs")
      ->type_name("N")
      ->check(CLI::Range(1, 1 << 30).description(""));
}

QueryPrinter printer_for(const CommonOptions& common) {
  return QueryPrinter(common.json ? QueryPrinter::Format::json : QueryPrinter::Format::text);
}

OpenQuery::OpenQuery(const CommonOptions& common, const QueryOptions& chosen, Labels labels)
    : options(chosen),
      out(printer_for(common)),
      config(common.config()),
      database(config.database, HistoryDatabase::Access::read),
      history(database, filter_for(*this, labels)) {}

bool OpenQuery::check_for_results() const {
  if (history.runs().empty()) {
    out.remark(options.label.empty() ? "the history has no runs"
                                     : fmt::format("no run has the label '{}'", options.label));
  } else if (history.lanes().empty() && !options.cases.empty()) {
    out.remark(fmt::format("the history has no results for '{}'{}", join(options.cases, "', '"),
                           nearest_case_hint(database, options.cases.front())));
  } else if (history.chosen_lanes().empty()) {
    out.remark("the history has no such results");
  } else {
    return true;
  }
  return false;
}

RunIndex OpenQuery::first_chosen_run() const {
  return options.run.empty() ? 0 : static_cast<RunIndex>(history.runs().size() - 1);
}

Action query_action(CLI::App& command, std::shared_ptr<QueryOptions> options, const char* run_help,
                    std::function<void(const OpenQuery&)> answer) {
  add_query_flags(command, *options, run_help);
  return [options = std::move(options), answer = std::move(answer)](const CommonOptions& common) {
    const OpenQuery query(common, *options);
    if (query.check_for_results()) answer(query);
    return ExitCode::ok;
  };
}

}  // namespace warpcheck
