#include "lifecycle/gate.hpp"

#include <fmt/format.h>

#include <set>

#include "report/blame_words.hpp"
#include "report/gate_summary.hpp"
#include "report/junit.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace warpcheck {
namespace {

std::vector<std::string> blame_lines(const HistoryDatabase& database, const RunVerdict& verdict) {
  // The other instances of a case may show that a parameter is to blame, and a program's tests that it once built.
  std::set<std::pair<std::string_view, std::string_view>> cases;
  const auto add = [&](const Result& failure) { cases.emplace(failure.id().without_parameters(), failure.test); };
  std::ranges::for_each(verdict.new_failures, add);
  if (!verdict.fail_on.only_new) std::ranges::for_each(verdict.old_failures, add);
  if (cases.empty()) return {};
  const auto is_related = [&](const TestId& id) {
    return cases.contains({id.without_parameters(), id.test}) || cases.contains({id.without_parameters(), ""});
  };
  const LaneHistory history(database,
                            {.chooses_id = is_related, .label = verdict.run.label, .last_run = verdict.run.name});
  std::vector<std::string> lines;
  const Streaks streaks = lane_streaks(history);
  for (const BlameGroup& group : find_blame(history, streaks, history.run_named(verdict.run.name))) {
    if (group.known) continue;
    lines.push_back(fmt::format("{}: {}", blame_extent(group), blame_sentence(history, group, group.separation)));
    std::ranges::move(blame_notes(history, group), std::back_inserter(lines));
  }
  return lines;
}

}  // namespace

void check_gate_options(const fs::path& database, const RunPart& part, const GateOptions& options) {
  FailOn::of(options.fail_on);
  if (!options.baseline.empty()) {
    const StoredRun coming{.name = part.run, .label = part.label};
    std::vector<StoredRun> runs;
    if (fs::exists(database)) runs = stored_runs({database, HistoryDatabase::Access::create});
    runs.push_back(coming);
    find_baseline(runs, coming, options.baseline);
  }
}

void clear_reports(const GateOptions& options) {
  for (const fs::path& file : {options.junit, options.markdown}) {
    if (fs::is_regular_file(fs::symlink_status(file))) fs::remove(file);
  }
}

RunVerdict gate_run(const HistoryDatabase& history, const StoredRun& run, const GateOptions& options, GateRules rules) {
  rules.fail_on = FailOn::of(options.fail_on);
  rules.names_setbacks |= !options.markdown.empty() || !options.baseline.empty() || !options.fail_on.empty();
  rules.baseline = options.baseline;
  rules.gaps = options.gaps;
  RunVerdict verdict = judge_run(history, run, rules);
  if (!options.junit.empty()) write_file(options.junit, junit_xml(history, verdict));
  if (!options.markdown.empty()) write_file(options.markdown, gate_markdown(verdict, blame_lines(history, verdict)));
  return verdict;
}

ExitCode exit_code_of(const RunVerdict& verdict) {
  if (verdict.is_incomplete()) return ExitCode::incomplete;
  return verdict.has_failed() ? ExitCode::failed : ExitCode::ok;
}

}  // namespace warpcheck
