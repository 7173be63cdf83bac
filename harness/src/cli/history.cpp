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
    query.history.walk_back(query.history.chosen_lanes(), SampleColumns::all, [&](const LaneSample& sample) {
      const bool in_new_run = samples.empty() || samples.back().run != sample.run;
      if (sample.run < query.first_chosen_run() || (in_new_run && *last != 0 && runs == *last)) return Walk::stop;
      if (in_new_run) ++runs;
      samples.push_back(sample);
      return Walk::on;
    });
    if (samples.empty()) return query.out.remark("the history has no such results");
    std::ranges::sort(samples, {}, [](const LaneSample& sample) { return std::pair(sample.run, sample.lane); });
    print_timelines(query.out, query.history, samples);
  });
}

}  // namespace warpcheck
