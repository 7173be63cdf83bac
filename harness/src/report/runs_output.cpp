#include "report/runs_output.hpp"

#include <fmt/format.h>

#include "history/analysis/regressions.hpp"
#include "history/record/record.hpp"
#include "report/text_table.hpp"

namespace warpcheck {
namespace {

Status colour_of_run(const StoredRun& run) {
  if (run.state != RunState::complete || run.counts[Status::error] > 0) return Status::error;
  return run.counts[Status::fail] + run.counts[Status::flaky] > 0 ? Status::fail : Status::pass;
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
    const bool is_commit = run.revision.size() >= 40 && run.revision.find_first_not_of("0123456789abcdef") >= 40;
    table.add({run.name,
               run.started,
               run.label,
               is_commit ? run.revision.substr(0, 12) + run.revision.substr(40) : run.revision,
               name_of(run.state),
               {run.counts.text(), colour_of_run(run)}});
  }
  out.print(table.text(out.style()));
}

}  // namespace warpcheck
