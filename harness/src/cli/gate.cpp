#include "lifecycle/gate.hpp"

#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "cli/run_flags.hpp"
#include "report/gate_summary.hpp"
#include "report/runs_output.hpp"
#include "support/errors.hpp"

namespace warpcheck {
namespace {

JsonRow verdict_row(const RunVerdict& verdict) {
  JsonRow row = run_fields(verdict.run);
  row.update({{"exit_code", static_cast<int>(exit_code_of(verdict))},
              {"baseline", verdict.baseline ? JsonRow(verdict.baseline->name) : JsonRow()},
              {"failures", verdict.failures.size()},
              {"old_failures", verdict.old_failures.size()},
              {"gaps", verdict.gaps}});
  return row;
}

std::string run_with_label(const std::filesystem::path& file, const std::string& wanted, const std::string& label) {
  auto runs = stored_runs({file, HistoryDatabase::Access::read});
  std::erase_if(runs, [&](const StoredRun& run) { return run.label != label; });
  if (runs.empty()) throw InputError("no run has the label '" + label + "'");
  return find_run(runs, wanted).name;
}

}  // namespace

Action define_gate(CLI::App& command) {
  auto options = std::make_shared<GateOptions>();
  auto chosen = std::make_shared<QueryOptions>(QueryOptions{.run = "latest"});
  command.add_option("run,--run", chosen->run, "An id, a unique prefix, or latest (the default)")->type_name("RUN");
  command.add_option("--label", chosen->label, "Look for the run among those with this label")->type_name("LABEL");
  add_gate_flags(command, *options);
  return [=](const CommonOptions& common) {
    const Config config = common.config();
    const auto run = chosen->label.empty() ? chosen->run : run_with_label(config.database, chosen->run, chosen->label);
    const RunVerdict verdict = gate_run(config.database, run, *options, config.pool);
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
