#include "report/runs_output.hpp"

#include <fmt/format.h>

#include <map>

#include "history/analysis/regressions.hpp"
#include "history/record/record.hpp"
#include "report/lane_words.hpp"
#include "report/printable.hpp"
#include "report/text_table.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

Status colour_of_run(const StoredRun& run) {
  if (run.state != RunState::complete || run.counts[Status::error] > 0) return Status::error;
  return run.counts[Status::fail] + run.counts[Status::flaky] > 0 ? Status::fail : Status::pass;
}

std::string sample_verdict(const LaneHistory& history, const std::optional<LaneSample>& sample) {
  if (!sample) return "absent";
  return fmt::format("{}{}{}", name_of(sample->status), sample->cause != 0 ? "/" : "", history.text(sample->cause));
}

std::string change_words(const LaneHistory& history, const LaneChange& change) {
  const auto step = [&](auto field, std::string_view unit) -> std::string {
    const auto& from = *change.before.*field;
    const auto& to = *change.after.*field;
    return from && to && from != to ? fmt::format("{} → {} {}", *from, *to, unit) : "";
  };
  if (change.kind == LaneChangeKind::output) return step(&LaneSample::max_ulp, "ulp");
  if (change.kind != LaneChangeKind::resources) {
    return fmt::format("{} → {}", sample_verdict(history, change.before), sample_verdict(history, change.after));
  }
  std::vector steps{step(&LaneSample::registers, "registers"), step(&LaneSample::spill_bytes, "bytes spilled")};
  std::erase(steps, "");
  return join(steps, ", ");
}

JsonRow change_row(const LaneHistory& history, const LaneChange& change) {
  const auto status = [](const std::optional<LaneSample>& sample) {
    return sample ? JsonRow(name_of(sample->status)) : JsonRow();
  };
  JsonRow row{{"kind", name_of(change.kind)}};
  row.update(lane_fields(history, change.lane));
  row["from"] = status(change.before);
  row["to"] = status(change.after);
  row["changed"] = change.before && change.after ? JsonRow(changed_between(history, *change.before, *change.after))
                                                 : JsonRow::array();
  row["detail"] = text_or_null(change_words(history, change));
  return row;
}

std::string changes_text(const LaneHistory& history, std::span<const LaneChange> changes, const Style& style) {
  constexpr std::size_t most_rows = 40;
  std::map<std::pair<std::string_view, std::string>, std::vector<LaneIndex>> alike;
  for (const LaneChange& change : changes) {
    alike[{history.lanes()[change.lane].case_name, change_words(history, change)}].push_back(change.lane);
  }
  TextTable table;
  std::size_t rows = 0;
  for (const auto& [what, lanes] : alike) {
    if (++rows <= most_rows) table.add({what.first, what.second, lanes_words(history, lanes)});
  }
  if (rows > most_rows) table.add({fmt::format("and {} more (--json lists all)", with_commas(rows - most_rows))});
  const LaneChangeKind kind = changes.front().kind;
  const Status colour = kind == LaneChangeKind::broke    ? Status::fail
                        : kind == LaneChangeKind::mended ? Status::pass
                                                         : Status::flaky;
  return fmt::format("\n{}: {}\n{}\n", style.in_colour_of(colour, name_of(kind)), counted(changes.size(), "lane"),
                     indent(trim(table.text(style)), "  "));
}

}  // namespace

JsonRow run_fields(const StoredRun& run) {
  JsonRow row{{"run", run.name},
              {"started", run.started},
              {"label", text_or_null(run.label)},
              {"revision", text_or_null(run.revision)},
              {"state", name_of(run.state)},
              {"results", run.counts.total()}};
  for (const Status status : all_statuses) row[std::string(name_of(status))] = run.counts[status];
  return row;
}

void print_runs(const QueryPrinter& out, std::span<const StoredRun> runs) {
  if (runs.empty()) return out.remark("no runs");
  if (out.wants_json()) {
    for (const StoredRun& run : runs) out.print_row(run_fields(run));
    return;
  }
  TextTable table({"run", "started", "label", "revision", "state", "results"});
  for (const StoredRun& run : runs) {
    const bool is_commit = run.revision.size() == 40 && run.revision.find_first_not_of("0123456789abcdef") >= 40;
    table.add({run.name,
               run.started,
               run.label,
               is_commit ? run.revision.substr(0, 12) : run.revision,
               name_of(run.state),
               {run.counts.text(), colour_of_run(run)}});
  }
  out.print(table.text(out.style()));
}

void print_diff(const QueryPrinter& out, const LaneHistory& history, RunIndex before, RunIndex after) {
  const RunDiff diff = diff_runs(history, before, after);
  if (out.wants_json()) {
    for (const LaneChange& change : diff.changes) out.print_row(change_row(history, change));
    return;
  }
  const StoredRun& a = history.runs()[before];
  const StoredRun& b = history.runs()[after];
  out.print(out.style().bold(printable_line(fmt::format("{} → {}", a.name, b.name))) + '\n');
  if (a.revision != b.revision) out.remark(fmt::format("  revision {} → {}", a.revision, b.revision));
  for (const std::string& upgrade : diff.upgrades) out.remark("  " + upgrade);
  for_each_stretch(
      diff.changes, [](const LaneChange& change) { return change.kind; },
      [&](std::span<const LaneChange> changes) { out.print(changes_text(history, changes, out.style())); });
  out.print(fmt::format(
      "\n{} unchanged{}\n", counted(diff.unchanged, "lane"),
      diff.recompiled > 0 ? fmt::format(", {} with other machine code", with_commas(diff.recompiled)) : ""));
}

}  // namespace warpcheck
