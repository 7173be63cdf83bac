#include "history/analysis/changes.hpp"

#include <algorithm>

#include "support/enum_names.hpp"

namespace warpcheck {

std::string_view name_of(LaneChangeKind kind) {
  using enum LaneChangeKind;
  constexpr auto names = enum_names<LaneChangeKind>({{broke, "broke"},
                                                     {mended, "mended"},
                                                     {status, "status"},
                                                     {removed, "removed"},
                                                     {added, "added"},
                                                     {output, "output"},
                                                     {slower, "slower"},
                                                     {faster, "faster"},
                                                     {resources, "resources"},
                                                     {toolkit, "toolkit"},
                                                     {driver, "driver"}});
  return names.of(kind);
}

std::string_view name_of(Setback setback) {
  using enum Setback;
  constexpr auto names = enum_names<Setback>({{none, ""},
                                              {new_failure, "new"},
                                              {relapse, "relapse"},
                                              {coverage, "coverage"},
                                              {slower, "slower"},
                                              {resources, "resources"},
                                              {drift, "drift"}});
  return names.of(setback);
}

LaneChange change_between(const LaneHistory& history, const LaneSample* before, const LaneSample* after,
                          LaneChangeKind kind, Setback setback) {
  LaneChange change{kind, setback};
  if (before != nullptr) change.before = history.result_of(*before);
  if (after != nullptr) change.after = history.result_of(*after);
  if (before != nullptr && after != nullptr) change.changed = changed_between(history, *before, *after);
  const auto exactness = [](const std::optional<Result>& result) {
    return !result ? 0 : 1 + (result->test.empty() ? 0 : 1) + (result->device.empty() ? 0 : 1);
  };
  change.lane = LaneKey::of(exactness(change.before) > exactness(change.after) ? *change.before : *change.after);
  return change;
}

void date_change(LaneChange& change, const LaneHistory& history, const LaneCard& card, RunIndex last_good,
                 RunIndex first_bad) {
  change.changed = changed_between(history, history.sample_at(card, last_good), history.sample_at(card, first_bad));
  change.last_good = history.runs()[last_good].name;
  change.first_bad = history.runs()[first_bad].name;
}

std::vector<Difference> changed_packages(const Packages& before, const Packages& after) {
  std::vector<Difference> changed;
  for (const auto& [name, version] : before) {
    const auto later = after.find(name);
    if (later == after.end() || later->second == version) continue;
    // In a bundle, a library gives no build number.
    const auto& [shorter, longer] = std::minmax(version, later->second);
    if (!name.starts_with("lib") || !longer.starts_with(shorter + '.'))
      changed.push_back({name_of(Factor::packages), name + ' ' + version, name + ' ' + later->second});
  }
  return changed;
}

std::vector<Difference> changed_between(const LaneHistory& history, const LaneSample& a, const LaneSample& b) {
  std::vector<Difference> changed;
  const auto compare = [&](std::string_view field, std::string_view before, std::string_view after) {
    if (!before.empty() && !after.empty() && before != after)
      changed.push_back({field, std::string(before), std::string(after)});
  };
  compare("revision", history.runs()[a.run].revision, history.runs()[b.run].revision);
  compare("case_hash", history.text(a.case_hash), history.text(b.case_hash));
  compare("toolkit_version", a.environment->toolkit_version, b.environment->toolkit_version);
  compare("driver", a.environment->driver, b.environment->driver);
  compare("code_hash", history.text(a.code_hash), history.text(b.code_hash));
  std::ranges::move(changed_packages(history.packages_of(a), history.packages_of(b)), std::back_inserter(changed));
  return changed;
}

bool may_differ_by_commit(const LaneHistory& history, const LaneSample& a, const LaneSample& b) {
  const std::string& before = history.runs()[a.run].revision;
  const std::string& after = history.runs()[b.run].revision;
  // A kernel's case_hash covers all that a commit can give it, but for the flags of its toolkit.
  const bool is_kernel = a.code_hash != 0 && history.lanes()[a.lane].id.test.empty();
  const bool has_new_flags =
      a.code_hash != b.code_hash && a.environment->toolkit_version == b.environment->toolkit_version;
  return !before.empty() && !after.empty() && before != after &&
         (!is_kernel || a.case_hash != b.case_hash || has_new_flags);
}

bool is_same_trial(const LaneHistory& history, const LaneSample& a, const LaneSample& b) {
  return !may_differ_by_commit(history, a, b) &&
         std::ranges::all_of(changed_between(history, a, b),
                             [](const Difference& difference) { return difference.field == "revision"; });
}

}  // namespace warpcheck
