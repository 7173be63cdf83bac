#include "report/regressions_output.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <tuple>

#include "report/lane_words.hpp"
#include "report/printable.hpp"
#include "support/text.hpp"

namespace warpcheck {
namespace {

JsonRow regression_row(const LaneHistory& history, const Regression& regression) {
  JsonRow row{{"kind", name_of(regression.kind)}};
  const StoredLane& lane = history.lanes()[regression.lane];
  row.update(lane_fields(lane.case_name, *lane.latest));
  row["last_good_run"] = history.runs()[regression.last_good].name;
  row["first_bad_run"] = history.runs()[regression.first_bad].name;
  row["changed"] = regression.changed;
  row["detail"] = regression.detail;
  return row;
}

std::string_view heading_of(RegressionKind kind) {
  constexpr std::array headings{"status: passed, and now fails",
                                "toolkit: fails where the next older toolkit passes",
                                "driver: fails where the next older driver passes",
                                "coverage: was checked, and no longer is",
                                "time: slower than its noise explains",
                                "resources: more registers or spills"};
  return headings.at(static_cast<std::size_t>(kind));
}

std::string regression_text(const LaneHistory& history, const RegressionGroup& group, const Style& style) {
  const Regression& example = *group.example;
  std::string when = "first bad " + history.runs()[example.first_bad].name;
  if (example.kind != RegressionKind::toolkit && example.kind != RegressionKind::driver) {
    when = fmt::format("last good {}, {}", history.runs()[example.last_good].name, when);
  }
  if (!example.changed.empty()) when += fmt::format("; changed: {}", fmt::join(example.changed, ", "));
  return fmt::format("  {}  {}\n    {}\n    {}\n",
                     style.bold(printable_line(listed({group.cases.begin(), group.cases.end()}, 3))),
                     printable_line(lanes_words(history, group.lanes)), printable_line(example.detail),
                     style.dim(printable_line(when)));
}

}  // namespace

std::vector<RegressionGroup> group_regressions(const LaneHistory& history, const std::vector<Regression>& regressions) {
  std::vector<RegressionGroup> groups;
  std::map<std::tuple<RegressionKind, std::string_view, RunIndex, std::vector<std::string_view>>, std::size_t> places;
  for (const Regression& regression : regressions) {
    const std::string_view name = history.lanes()[regression.lane].case_name;
    const std::string_view shared = regression.kind == RegressionKind::coverage ? regression.detail : name;
    const auto [place, is_new] =
        places.try_emplace({regression.kind, shared, regression.first_bad, regression.changed}, groups.size());
    if (is_new) groups.push_back({&regression});
    RegressionGroup& group = groups[place->second];
    group.lanes.push_back(regression.lane);
    if (group.cases.empty() || group.cases.back() != name) group.cases.push_back(name);
  }
  return groups;
}

void print_regressions(const QueryPrinter& out, const LaneHistory& history,
                       const std::vector<Regression>& regressions) {
  if (out.wants_json()) {
    for (const Regression& regression : regressions) out.print_row(regression_row(history, regression));
    return;
  }
  const auto kind_of = [](const RegressionGroup& group) { return group.example->kind; };
  for_each_stretch(group_regressions(history, regressions), kind_of, [&](std::span<const RegressionGroup> groups) {
    const RegressionKind kind = kind_of(groups.front());
    const Status colour = kind <= RegressionKind::driver ? Status::fail : Status::flaky;
    out.print(out.style().in_colour_of(colour, heading_of(kind)) + '\n');
    for (const RegressionGroup& group : groups) out.print(regression_text(history, group, out.style()));
    out.print("\n");
  });
  out.remark(regressions.empty() ? "no regressions" : counted(regressions.size(), "regression"));
}

}  // namespace warpcheck
