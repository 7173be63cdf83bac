#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "history/analysis/streaks.hpp"
#include "report/case_output.hpp"

namespace warpcheck {

Action define_show(CLI::App& command) {
  auto options = std::make_shared<QueryOptions>();
  add_case_arguments(command, *options)->required();
  const CLI::Option* full =
      command.add_flag("--full")->description("Print each failure's output, even if there are several");
  return query_action(command, options, only_this_run, [full](const OpenQuery& query) {
    std::vector<LaneSample> latest;
    for (const std::vector<Streak>& cards : lane_streaks(query.history)) {
      for (const Streak& streak : cards) {
        if (streak.slot->chosen && streak.latest_run >= query.first_chosen_run())
          latest.push_back(query.history.sample_at(streak, *streak.latest_run));
      }
    }
    if (latest.empty()) return query.out.remark("the history has no such results");
    print_results(query.out, query.history, latest, full->count() > 0);
  });
}

}  // namespace warpcheck
