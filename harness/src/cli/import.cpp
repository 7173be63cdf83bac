#include "history/store/import.hpp"

#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "report/printable.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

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

}  // namespace

Action define_import(CLI::App& command) {
  auto files = std::make_shared<std::vector<std::string>>();
  command.add_option("file", *files, "A record or an export; - for standard input")->type_name("FILE")->required();
  return [=](const CommonOptions& common) {
    const Config config = common.config();
    ExitCode code = ExitCode::ok;
    // A bad file does not stop the import, so that one node's damaged record does not lose the other nodes' results.
    for (const std::string& file : *files) {
      try {
        print_import(printer_for(common), file, import_record(config.database, file));
      } catch (const InputError& error) {
        fmt::print(stderr, "{}\nnothing was imported from {}\n", printable_line(error.what()), printable_line(file));
        code = ExitCode::bad_input;
      }
    }
    return code;
  };
}

}  // namespace warpcheck
