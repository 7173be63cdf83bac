#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "history/record/result_fields.hpp"
#include "lifecycle/run_log.hpp"
#include "model/lane_key.hpp"
#include "report/triage_output.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"
#include "triage/experiments.hpp"
#include "triage/suspect.hpp"

namespace warpcheck {
namespace {

struct TriageFlags {
  std::string wanted;
  Selection selection;
  bool wants_all = false;
};

ExitCode report_no_failure(const QueryPrinter& out, const std::string& wanted, const std::vector<Result>& results) {
  const auto passes = std::ranges::count(results, Status::pass, &Result::status);
  const auto error = std::ranges::find(results, Status::error, &Result::status);
  if (error != results.end()) throw HostError(fmt::format("{} has no verdict: {}", error->case_name, error->detail));
  if (passes == 0) {
    const auto skip = std::ranges::find(results, Status::skip, &Result::status);
    throw HostError(fmt::format("nothing of {} can be checked on this machine{}", wanted,
                                skip == results.end() ? "" : ": " + skip->detail));
  }
  const bool on_gpu = std::ranges::any_of(results, [](const Result& result) { return !result.cc.empty(); });
  print_diagnosis(out, {.case_name = wanted}, {},
                  {.culprit = Culprit::none,
                   .summary = fmt::format("nothing fails: right in {}", counted(passes, "lane")),
                   .caveat = on_gpu ? "" : "nothing ran on a GPU"});
  return ExitCode::ok;
}

ExitCode triage_case(const TriageFlags& flags, const CommonOptions& common) {
  catch_stop_signals();
  const QueryPrinter out = printer_for(common);
  Laboratory laboratory(common.config(), flags.wanted, flags.selection);
  const std::vector<Result> stored = stored_failures(laboratory, flags.selection);
  auto suspect = first_suspect(stored, laboratory);
  if (!suspect) {
    out.remark(stored.empty()
                   ? "The history has no such failure, so the case runs now."
                   : fmt::format("This machine cannot run the failure in the history ({}), so the case runs now.",
                                 Slot::of(stored[0]).text()));
    const std::vector<Result> results = laboratory.run_chosen();
    suspect = first_suspect(results, laboratory);
    // A test may fail only after others.
    if (!suspect) suspect = first_suspect(laboratory.run_chosen_in_their_suites(), laboratory);
    if (!suspect) return report_no_failure(out, flags.wanted, results);
  }
  print_suspect(out, suspect->result);
  const Variant& lane = suspect->lane;
  const std::string& hash = suspect->result.case_hash;
  if (!hash.empty() && hash != lane.instance.hash) out.remark("The case has changed since then.");
  if (lane.device && lane.device->id != suspect->result.device)
    out.remark(fmt::format("That GPU is not here, so {} ({}) stands in for it.", lane.device->id, lane.device->name));

  if (lane.device && lane.device->driver != suspect->result.driver)
    out.remark(fmt::format("That driver is not here, so {} stands in for it.", lane.device->driver));
  const std::vector<Trial> trials =
      run_experiments(*suspect, laboratory, flags.wants_all ? Shortcuts::avoid : Shortcuts::take,
                      [&](const Trial& trial) { print_trial(out, trial); });
  std::vector<std::string> rerun_flags;
  if (!common.config_file.empty()) rerun_flags = {"--config", common.config_file};
  print_diagnosis(out, suspect->result, trials, diagnose(suspect->result, trials),
                  rerun_of(laboratory.workload(), rerun_flags));
  return ExitCode::ok;
}

}  // namespace

Action define_triage(CLI::App& command) {
  const auto flags = std::make_shared<TriageFlags>();
  command.add_option("case", flags->wanted, "A case's name or file")->type_name("CASE")->required();
  command.add_flag("--all", flags->wants_all, "Also run the experiments that the history has answered or ruled out");
  add_selection_flags(command, flags->selection);
  return [flags](const CommonOptions& common) { return triage_case(*flags, common); };
}

}  // namespace warpcheck
