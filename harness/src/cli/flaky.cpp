#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "report/flaky_output.hpp"

namespace warpcheck {

Action define_flaky(CLI::App& command) {
  auto options = std::make_shared<QueryOptions>();
  auto last = std::make_shared<std::size_t>(0);
  add_case_arguments(command, *options);
  add_last_flag(command, *last);
  return query_action(command, options, up_to_this_run, [=](const OpenQuery& query) {
    const std::size_t runs = *last == 0 ? query.history.runs().size() : *last;
    print_flakiness(query.out, query.history, measure_flakiness(query.history, runs));
  });
}

}  // namespace warpcheck
