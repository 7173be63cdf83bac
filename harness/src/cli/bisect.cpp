#include "bisect/bisection.hpp"
#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "report/bisect_output.hpp"
#include "support/errors.hpp"
#include "support/interrupt.hpp"

namespace warpcheck {

Action define_bisect(CLI::App& command) {
  const auto request = std::make_shared<BisectRequest>();
  command.add_option("test", request->wanted, "The name of a case or a test")->type_name("TEST")->required();
  command.add_option("--good", request->good, "A commit at which it passed (default: the history's last)")
      ->type_name("COMMIT");
  command.add_option("--bad", request->bad, "A commit at which it fails (default: the history's first, or HEAD)")
      ->type_name("COMMIT");
  command.add_option("--label", request->label, "Take the range only from runs with this label")->type_name("LABEL");
  command.add_option("--tries", request->most_tries, "The most runs of the test (default 600)")
      ->type_name("N")
      ->check(CLI::Range(2, 1 << 20).description(""));
  add_lane_flags(command, request->selection);
  return [request](const CommonOptions& common) {
    catch_stop_signals();
    const QueryPrinter out = printer_for(common);
    try {
      const BisectReport report = bisect(*request, common.config(), bisect_progress(out));
      print_bisection(out, report);
      using enum BisectFinding::Kind;
      return report.finding.kind == commit || report.finding.kind == no_commit ? ExitCode::ok : ExitCode::incomplete;
    } catch (const Interrupted&) {
      out.remark("");
      throw HostError("the bisection was stopped; the same command goes on from here");
    }
  };
}

}  // namespace warpcheck
