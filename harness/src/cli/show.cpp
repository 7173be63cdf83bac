#include <algorithm>

#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "report/case_output.hpp"

namespace warpcheck {

Action define_show(CLI::App& command) {
  auto options = std::make_shared<QueryOptions>();
  add_case_arguments(command, *options)->required();
  const CLI::Option* full =
      command.add_flag("--full")->description("Print each failure's output, even if there are several");
  return query_action(command, options, only_this_run, [full](const OpenQuery& query) {
    std::vector<LaneSample> latest;
    query.history.walk_back(query.history.chosen_lanes(), SampleColumns::all, [&](const LaneSample& sample) {
      if (sample.run >= query.first_chosen_run()) latest.push_back(sample);
      return Walk::stop;
    });
    if (latest.empty()) return query.out.remark("the history has no such results");
    std::ranges::sort(latest, {}, &LaneSample::lane);
    print_results(query.out, query.history, latest, full->count() > 0);
  });
}

}  // namespace warpcheck
