#include "history/store/export.hpp"

#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "lifecycle/outputs.hpp"
#include "support/errors.hpp"
#include "support/files.hpp"

namespace warpcheck {
namespace {

void export_chosen(const OpenQuery& query, const std::function<void(std::string_view)>& write) {
  for (RunIndex run = query.first_chosen_run(); run < query.history.runs().size(); ++run) {
    export_run(query.history, run, write);
  }
}

void export_to_file(const OpenQuery& query, const fs::path& path) {
  refuse_to_overwrite({path}, query.config);
  if (fs::exists(path) && !fs::is_regular_file(path)) {
    throw InputError(path.string() + ": this is not a plain file; leave out -o to write to standard output");
  }
  make_folders(path.parent_path());
  PendingFile file(path);
  std::string buffer;
  const auto flush = [&] { write_all(file.descriptor(), std::exchange(buffer, {}), path.native()); };
  export_chosen(query, [&](std::string_view line) {
    if (buffer.append(line).size() > 1 << 16) flush();
  });
  flush();
  file.commit();
}

}  // namespace

Action define_export(CLI::App& command) {
  auto options = std::make_shared<QueryOptions>();
  auto file = std::make_shared<fs::path>();
  add_case_arguments(command, *options);
  add_query_flags(command, *options, only_this_run);
  command.add_option("-o,--output", *file, "Write here, not to standard output")->type_name("FILE");
  return [=](CommonOptions common) {
    // JSON mode keeps remarks off standard output, where they would corrupt the export.
    common.json = true;
    const OpenQuery query(common, *options);
    query.check_for_results();
    if (file->empty()) {
      export_chosen(query, [&](std::string_view line) { query.out.print(line); });
    } else {
      export_to_file(query, *file);
    }
    return ExitCode::ok;
  };
}

}  // namespace warpcheck
