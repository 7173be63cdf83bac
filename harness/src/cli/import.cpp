#include "history/store/import.hpp"

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "cli/run_flags.hpp"
#include "lifecycle/junit_import.hpp"
#include "model/target.hpp"
#include "report/printable.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"
#include "support/timestamp.hpp"
#include "support/version.hpp"

namespace warpcheck {
namespace {

void print_import(const QueryPrinter& out, const std::string& file, const ImportSummary& summary) {
  for (const std::string& warning : summary.warnings) fmt::print(stderr, "warning: {}\n", printable_line(warning));
  if (out.wants_json()) {
    return out.print_row({{"file", file},
                          {"added", summary.added},
                          {"replaced", summary.replaced},
                          {"already_there", summary.already_there},
                          {"runs", summary.runs},
                          {"warnings", summary.warnings}});
  }
  std::string line =
      fmt::format("{}: {} added to {}", file, counted(summary.added, "result"),
                  summary.runs.size() == 1 ? "run " + *summary.runs.begin() : counted(summary.runs.size(), "run"));
  if (summary.replaced > 0) line += fmt::format(", {} replaced", with_commas(summary.replaced));
  if (summary.already_there > 0) line += fmt::format(", {} there already", with_commas(summary.already_there));
  out.remark(line);
}

// Returns the flag --junit. The other flags fill in what a JUnit report cannot tell.
CLI::Option* add_junit_flags(CLI::App& command, Result& lane) {
  CLI::Option* junit = command.add_flag("--junit")->description("The files are JUnit reports from another CI");
  const auto add = [&](const char* flag, std::string& value, const char* kind, const char* help) {
    return command.add_option(flag, value, help)->type_name(kind)->needs(junit)->group("With --junit");
  };
  const CLI::Validator version([](const std::string& text) { return is_version(text) ? "" : "expected a version"; },
                               "");
  junit->needs(add("--device", lane.device, "DEVICE", "The GPU's UUID, or any name that stays the same"));
  add("--device-name", lane.device_name, "NAME", "The GPU's model (default: as --device)");
  add("--driver", lane.driver, "VERSION", "The driver's release")->check(version);
  add("--toolkit", lane.toolkit_version, "VERSION", "The toolkit's version")->check(version);
  add("--arch", lane.arch, "TARGET", "The target that the tests were built for");
  add("--case", lane.case_name, "NAME", "Name the results NAME::test (default: the file's stem)");
  add("--run-id", lane.run, "ID", "The run to add to (default: a new one)")->check(run_id_rule());
  add("--started", lane.started, "TIME", "When the tests started (default: as the reports say, or now)");
  add("--label", lane.label, "LABEL", "The run's label");
  add("--revision", lane.revision, "REVISION", "The revision that was tested");
  return junit;
}

Result with_defaults(Result lane) {
  if (lane.device_name.empty()) lane.device_name = lane.device;
  if (!lane.arch.empty()) lane.arch = parse_real_target(lane.arch).text();
  lane.toolkit = version_prefix(lane.toolkit_version, 2);
  if (lane.started.empty()) return lane;
  const auto started = parse_timestamp(lane.started);
  if (!started) throw InputError("--started: expected a time such as 2026-03-01T02:00:00Z");
  lane.started = timestamp_text(*started);
  return lane;
}

}  // namespace

Action define_import(CLI::App& command) {
  auto files = std::make_shared<std::vector<std::string>>();
  command.add_option("file", *files, "A record or an export; - for standard input")->type_name("FILE")->required();
  auto given = std::make_shared<Result>();
  const CLI::Option* junit = add_junit_flags(command, *given);
  const CLI::Option* as_latest =
      command.add_flag("--as-latest")->description("A new run is the latest, whatever its hosts' clocks say");
  return [=](const CommonOptions& common) {
    const Config config = common.config();
    ExitCode code = ExitCode::ok;
    const RunOrder order = as_latest->count() > 0 ? RunOrder::as_latest : RunOrder::by_start;
    std::optional<JunitImport> reports;
    if (junit->count() > 0) reports.emplace(*files, with_defaults(*given), config, order);
    // A bad file does not stop the import, so that one node's damaged record does not lose the other nodes' results.
    for (const std::string& file : *files) {
      try {
        print_import(printer_for(common), file,
                     reports ? reports->add(file) : import_record(config.database, file, order));
      } catch (const InputError& error) {
        fmt::print(stderr, "{}\nnothing was imported from {}\n", printable_line(error.what()), printable_line(file));
        code = ExitCode::bad_input;
      }
    }
    return code;
  };
}

}  // namespace warpcheck
