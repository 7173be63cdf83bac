#include "report/regressions_output.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <tuple>

#include "report/change_sections.hpp"
#include "report/commit_words.hpp"
#include "report/lane_words.hpp"
#include "report/printable.hpp"
#include "report/result_words.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace warpcheck {
namespace {

struct RegressionKind {
  LaneChangeKind change;
  std::string_view name;
  std::string_view meaning;
  Status colour;
};

constexpr auto regression_kinds = std::to_array<RegressionKind>({
    {LaneChangeKind::broke, "status", "passed, and now fails", Status::fail},
    {LaneChangeKind::toolkit, "toolkit", "fails where the next older toolkit passes", Status::fail},
    {LaneChangeKind::driver, "driver", "fails where the next older driver passes", Status::fail},
    {LaneChangeKind::removed, "coverage", "was checked, and no longer is", Status::flaky},
    {LaneChangeKind::slower, "time", "slower than its standard", Status::flaky},
    {LaneChangeKind::resources, "resources", "more registers or spills", Status::flaky},
});

const RegressionKind* kind_of(const LaneChange* change) {
  const LaneChangeKind kind = change->kind == LaneChangeKind::status ? LaneChangeKind::removed : change->kind;
  return std::ranges::find(regression_kinds, kind, &RegressionKind::change);
}

std::string detail_of(const LaneChange& change) {
  if (change.kind == LaneChangeKind::slower || change.kind == LaneChangeKind::resources) return change_words(change);
  if (!change.after) return change.detail.empty() ? "it has had no result since" : change.detail;
  std::string words = change.setback == Setback::relapse ? "it was fixed after it had been accepted" : change.detail;
  words += (words.empty() ? "" : ": ") + verdict_words(*change.after);
  return change.after->detail.empty() ? words : words + ": " + shorten(headline_of(change.after->detail), 200);
}

std::vector<const LaneChange*> sorted_by_kind(const std::vector<LaneChange>& regressions) {
  std::vector<const LaneChange*> sorted(regressions.size());
  std::ranges::transform(regressions, sorted.begin(), [](const LaneChange& change) { return &change; });
  std::ranges::stable_sort(sorted, [](const LaneChange* a, const LaneChange* b) {
    if (kind_of(a) != kind_of(b)) return kind_of(a) < kind_of(b);
    if (a->lane.case_name != b->lane.case_name) return VersionLess()(a->lane.case_name, b->lane.case_name);
    return VersionLess()(a->lane.slot.text(), b->lane.slot.text());
  });
  return sorted;
}

std::string regression_text(const RegressionGroup& group, const Style& style) {
  const LaneChange& example = *group.example;
  std::string when = "first bad " + example.first_bad;
  if (example.kind != LaneChangeKind::toolkit && example.kind != LaneChangeKind::driver)
    when = fmt::format("last good {}, {}", example.last_good, when);
  if (!example.changed.empty()) when += fmt::format("; changed: {}", difference_words(example.changed));
  std::string commits;
  if (!example.changed.empty() && example.changed[0].field == "revision" && example.kind == LaneChangeKind::broke) {
    for (const std::string& line : commit_lines(example.changed[0].before, example.changed[0].after))
      commits += fmt::format("      {}\n", style.dim(printable_line(line)));
  }
  return fmt::format(
      "  {}  {}\n    {}\n    {}\n{}", style.bold(printable_line(listed({group.cases.begin(), group.cases.end()}, 3))),
      printable_line(slots_words(group.slots)), printable_line(group.detail), style.dim(printable_line(when)), commits);
}

}  // namespace

std::vector<RegressionGroup> group_regressions(const std::vector<LaneChange>& regressions) {
  std::vector<RegressionGroup> groups;
  std::map<std::tuple<std::string_view, std::string, std::string_view, std::vector<Difference>>, std::size_t> places;
  for (const LaneChange* change : sorted_by_kind(regressions)) {
    const std::string_view kind = kind_of(change)->name;
    const std::string& name = change->lane.case_name;
    const auto [place, is_new] = places.try_emplace(
        {kind, kind == "coverage" ? detail_of(*change) : name, change->first_bad, change->changed}, groups.size());
    if (is_new) groups.push_back({kind, detail_of(*change), change});
    RegressionGroup& group = groups[place->second];
    group.slots.push_back(&change->lane.slot);
    if (group.cases.empty() || group.cases.back() != name) group.cases.push_back(name);
  }
  return groups;
}

void print_regressions(const QueryPrinter& out, const std::vector<LaneChange>& regressions) {
  if (out.wants_json()) {
    for (const LaneChange* change : sorted_by_kind(regressions)) {
      JsonRow row{{"kind", kind_of(change)->name}};
      row.update(lane_fields(change->lane.case_name, change->lane.slot));
      row.update(
          {{"last_good_run", change->last_good}, {"first_bad_run", change->first_bad}, {"detail", detail_of(*change)}});
      row.update(difference_fields(change->changed));
      out.print_row(row);
    }
    return;
  }
  for_each_stretch(group_regressions(regressions), std::mem_fn(&RegressionGroup::kind), [&](const auto groups) {
    const RegressionKind& kind = *kind_of(groups[0].example);
    out.print(out.style().in_colour_of(kind.colour, fmt::format("{}: {}", kind.name, kind.meaning)) + '\n');
    for (const RegressionGroup& group : groups) out.print(regression_text(group, out.style()));
    out.print("\n");
  });
  std::set<std::string_view> tests;
  std::set<LaneKey> lanes;
  for (const LaneChange& change : regressions) {
    tests.insert(change.lane.case_name);
    lanes.insert(change.lane);
  }
  out.remark(regressions.empty() ? "no regressions" : tests_in_lanes(tests.size(), lanes.size(), "regressed test"));
}

}  // namespace warpcheck
