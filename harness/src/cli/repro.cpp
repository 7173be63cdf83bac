#include <fmt/format.h>

#include <algorithm>

#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "report/printable.hpp"
#include "repro/instructions.hpp"
#include "support/interrupt.hpp"
#include "support/text.hpp"
#include "triage/suspect.hpp"

namespace warpcheck {
namespace {

struct ReproFlags {
  std::string wanted;
  Selection selection;
  fs::path folder;
};

// Prefers a failure from the history, even if its toolkit or GPU is not on this machine. Otherwise runs the case and
// takes a failure of that run or, if nothing fails, the first instance that is not skipped.
Suspect lane_to_reproduce(const ReproFlags& flags, Laboratory& laboratory) {
  const std::vector<Result> stored = stored_failures(laboratory, flags.selection);
  if (auto suspect = first_suspect(stored, laboratory)) return std::move(*suspect);
  if (!stored.empty()) return stand_in_for(stored[0], laboratory);
  const std::vector<Result> results = laboratory.run_chosen();
  if (auto suspect = first_suspect(results, laboratory)) return std::move(*suspect);

  for (const Case& instance : laboratory.workload().cases) {
    for (Result result : results) {
      if (result.id().instance != instance.name || result.status == Status::skip) continue;
      if (instance.is_external()) throw InputError(instance.name + " does not fail, so it has no kernel to capture");
      if (result.toolkit.empty()) continue;
      result.case_name = instance.name;
      result.test.clear();
      return suspect_from(result, laboratory).value();
    }
  }
  throw HostError(fmt::format("{} is skipped here: {}", flags.wanted, results.at(0).detail));
}

std::string tryout_words(const Reproducer& reproducer, const Result& result) {
  switch (reproducer.tryout.kind) {
    case Tryout::Kind::wrong: return "It shows a failure here, and exits with 1.";
    case Tryout::Kind::right:
      return is_any_failure(result.status) ? "It does not show the failure here: it exits with 0."
                                           : "It is right here, and exits with 0.";
    case Tryout::Kind::built: return "It compiles here, and has not been run.";
    case Tryout::Kind::broken: break;
  }
  return "It does not compile, and needs mending by hand:\n" + shorten(trim(reproducer.tryout.output), 2000);
}

ExitCode reproduce_case(const ReproFlags& flags, const CommonOptions& common) {
  catch_stop_signals();
  Laboratory laboratory(common.config(), flags.wanted, flags.selection);
  if (laboratory.workload().matrix.toolkits.empty())
    throw HostError("no CUDA toolkit was found; `warpcheck doctor` says where it looks");
  Suspect suspect = lane_to_reproduce(flags, laboratory);
  if (suspect.lane.toolkit == nullptr && !suspect.lane.instance.is_external())
    suspect = stand_in_for(suspect.result, laboratory);
  const Reproducer reproducer = write_reproducer(suspect, laboratory, flags.folder);

  const QueryPrinter out = printer_for(common);
  if (out.wants_json()) {
    out.print_row({{"case_name", suspect.result.case_name},
                   {"folder", flags.folder.string()},
                   {"files", reproducer.files},
                   {"commands", split(trim(repro_commands(reproducer.steps)), '\n')},
                   {"outcome", name_of(reproducer.tryout.kind)},
                   {"output", text_or_null(reproducer.tryout.output)}});
  } else {
    out.print(printable(fmt::format("Wrote {} for {} to {}:\n{}\n{}\n", counted(reproducer.files.size(), "file"),
                                    suspect.result.case_name, flags.folder.string(),
                                    indent(trim(repro_commands(reproducer.steps)), "  "),
                                    tryout_words(reproducer, suspect.result))));
  }
  return reproducer.tryout.kind == Tryout::Kind::broken ? ExitCode::incomplete : ExitCode::ok;
}

}  // namespace

Action define_repro(CLI::App& command) {
  const auto flags = std::make_shared<ReproFlags>();
  command.add_option("case", flags->wanted, "A case's name or file")->type_name("CASE")->required();
  command.add_option("-o,--output", flags->folder, "The folder to write")->type_name("DIR")->required();
  add_selection_flags(command, flags->selection);
  return [flags](const CommonOptions& common) { return reproduce_case(*flags, common); };
}

}  // namespace warpcheck
