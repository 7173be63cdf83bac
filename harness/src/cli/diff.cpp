#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "report/runs_output.hpp"

namespace warpcheck {

Action define_diff(CLI::App& command) {
  auto options = std::make_shared<QueryOptions>();
  auto runs = std::make_shared<std::pair<std::string, std::string>>("", "latest");
  command.add_option("before", runs->first, "A run: an id, a unique prefix, or latest")->type_name("RUN")->required();
  command.add_option("after", runs->second, "The run to compare it with (default: latest)")->type_name("RUN");
  add_case_arguments(command, *options);
  add_query_flags(command, *options, nullptr);
  return [=](const CommonOptions& common) {
    const OpenQuery query(common, *options);
    const RunIndex before = query.history.run_named(runs->first);
    const RunIndex after = query.history.run_named(runs->second);
    if (query.has_results()) print_diff(query.out, query.history, before, after);
    return ExitCode::ok;
  };
}

}  // namespace warpcheck
