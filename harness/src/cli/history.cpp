#include <algorithm>

#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "report/case_output.hpp"

namespace warpcheck {

Action define_history(CLI::App& command) {
  auto options = std::make_shared<QueryOptions>();
  auto last = std::make_shared<std::size_t>(0);
  add_case_arguments(command, *options)->required();
  add_last_flag(command, *last);
  return query_action(command, options, only_this_run, [=](const OpenQuery& query) {
    std::vector<LaneSample> samples;
    std::size_t runs = 0;
    const LaneHistory& history = query.history;
    history.walk(history.chosen_lanes(), history.newest_first(), SampleColumns::all, [&](Cards cards) {
      const bool in_new_run = samples.empty() || samples.back().run != cards[0].run;
      if (cards[0].run < query.first_chosen_run() || (in_new_run && *last != 0 && runs == *last)) return Walk::stop;
      if (in_new_run) ++runs;
      samples.insert(samples.end(), cards.begin(), cards.end());
      return Walk::on;
    });
    if (samples.empty()) return query.out.remark("the history has no such results");
    std::ranges::stable_sort(samples, {}, [](const LaneSample& sample) { return std::pair(sample.run, sample.lane); });
    print_timelines(query.out, query.history, samples);
  });
}

}  // namespace warpcheck
