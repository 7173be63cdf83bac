#include "history/analysis/regressions.hpp"

#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "report/regressions_output.hpp"

namespace warpcheck {

Action define_regressions(CLI::App& command) {
  auto options = std::make_shared<QueryOptions>();
  add_case_arguments(command, *options);
  return query_action(command, options, up_to_this_run, [](const OpenQuery& query) {
    print_regressions(query.out, find_regressions(query.history, lane_streaks(query.history), *query.config.accepted));
  });
}

}  // namespace warpcheck
