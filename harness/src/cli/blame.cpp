#include "cli/commands.hpp"
#include "cli/query_options.hpp"
#include "report/blame_output.hpp"

namespace warpcheck {
namespace {

void remark_on_last_failure(const OpenQuery& query) {
  const LaneHistory& history = query.history;
  std::optional<RunIndex> last;
  const auto once_failed = [&](LaneIndex lane) {
    return history.lanes()[lane].slot->chosen && history.lanes()[lane].bounds.has_seen(is_any_failure);
  };
  history.walk(history.lanes_where(once_failed), history.newest_first(), SampleColumns::brief, [&](Cards cards) {
    if (!last && std::ranges::any_of(cards, is_any_failure, &LaneSample::status)) last = cards[0].run;
    return last ? Walk::stop : Walk::on;
  });
  query.out.remark(last ? "nothing fails now; for the last failure add --run " + history.runs()[*last].name
                        : "nothing has failed");
}

}  // namespace

Action define_blame(CLI::App& command) {
  auto options = std::make_shared<QueryOptions>();
  add_case_arguments(command, *options);
  return query_action(command, options, "The failures of this run, as things stood then", [](const OpenQuery& query) {
    const auto only_in = query.options.run.empty() ? std::nullopt : std::optional(query.first_chosen_run());
    const Streaks streaks = lane_streaks(query.history);
    const auto groups = find_blame(query.history, streaks, only_in);
    if (groups.empty()) remark_on_last_failure(query);
    print_blame(query.out, query.history, groups);
  });
}

}  // namespace warpcheck
