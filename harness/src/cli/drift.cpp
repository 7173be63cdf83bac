#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "report/drift_output.hpp"

namespace warpcheck {

Action define_drift(CLI::App& command) {
  auto options = std::make_shared<QueryOptions>();
  add_case_arguments(command, *options);
  return query_action(command, options, up_to_this_run,
                      [](const OpenQuery& query) { print_drift(query.out, find_drift(query.history)); });
}

}  // namespace warpcheck
