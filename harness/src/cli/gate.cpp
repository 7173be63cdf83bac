#include "lifecycle/gate.hpp"

#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "cli/run_flags.hpp"
#include "lifecycle/outputs.hpp"
#include "report/gate_summary.hpp"
#include "report/runs_output.hpp"
#include "support/errors.hpp"

namespace warpcheck {
namespace {

JsonRow verdict_row(const RunVerdict& verdict) {
  JsonRow row = run_fields(verdict.run);
  row.update({{"exit_code", static_cast<int>(exit_code_of(verdict))},
              {"baseline", verdict.baseline ? JsonRow(verdict.baseline->name) : JsonRow()},
              {"failures", verdict.failures()},
              {"old_failures", verdict.old_failures.size()},
              {"relapses", std::ranges::count(verdict.setbacks, Setback::relapse, &LaneChange::setback)},
              {"gaps", verdict.gaps}});
  for (const Setback setback : setbacks_besides_failures)
    row[std::string(name_of(setback))] = std::ranges::count(verdict.setbacks, setback, &LaneChange::setback);
  return row;
}

}  // namespace

Action define_gate(CLI::App& command) {
  auto options = std::make_shared<GateOptions>();
  auto chosen = std::make_shared<QueryOptions>(QueryOptions{.run = "latest"});
  command.add_option("run,--run", chosen->run, "An id, a unique prefix, or latest (the default)")->type_name("RUN");
  command.add_option("--label", chosen->label, "Look for the run among those with this label")->type_name("LABEL");
  add_gate_flags(command, *options);
  add_gap_flag(command, *options);
  return [=](const CommonOptions& common) {
    const Config config = common.config();
    refuse_to_overwrite({options->junit, options->markdown}, config);
    clear_reports(*options);
    const HistoryDatabase database(config.database, HistoryDatabase::Access::read);
    const RunVerdict verdict = gate_run(database, run_to_judge(database, chosen->run, chosen->label), *options,
                                        {.pool = config.pool, .names_setbacks = true, .accepted = config.accepted});
    const QueryPrinter out = printer_for(common);
    if (out.wants_json()) {
      out.print_row(verdict_row(verdict));
    } else {
      out.print(gate_text(verdict, out.style()));
    }
    return exit_code_of(verdict);
  };
}

}  // namespace warpcheck
