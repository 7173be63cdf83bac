#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "cli/run_flags.hpp"
#include "report/html_report.hpp"
#include "support/errors.hpp"

namespace warpcheck {

Action define_report(CLI::App& command) {
  auto options = std::make_shared<QueryOptions>();
  auto report = std::make_shared<HtmlReportOptions>();
  command.add_option("-o,--output", report->folder, "The folder to write to")->type_name("DIR")->required();
  add_case_arguments(command, *options);
  add_query_flags(command, *options, up_to_this_run);
  command.add_option("--diff", report->sides, "Add the upgrade page of these two sides: toolkit=12.4 toolkit=12.9")
      ->type_name("SIDE SIDE")
      ->type_size(2)
      ->allow_extra_args(false);
  add_last_flag(command, report->runs);
  command.get_option("--last")->description("Show the last N runs (default: 90)");
  auto rules = std::make_shared<GateOptions>();
  add_rule_flags(command, *rules);
  add_gap_flag(command, *rules);
  return [=](const CommonOptions& common) {
    if (exists(report->folder) && !is_directory(report->folder)) {
      throw InputError(report->folder.string() + ": this is a file, not a folder");
    }
    const OpenQuery query(common, *options, OpenQuery::Labels::one);
    query.check_for_results();
    report->accepted = query.config.accepted;
    if (!query.history.runs().empty())
      report->verdict = gate_run(query.database, query.history.runs().back(), *rules,
                                 {.pool = query.config.pool, .accepted = query.config.accepted});
    const std::string index = write_html_report(query.history, *report).string();
    if (query.out.wants_json()) {
      query.out.print_row({{"report", index}});
    } else {
      query.out.remark("wrote " + index);
    }
    return ExitCode::ok;
  };
}

}  // namespace warpcheck
