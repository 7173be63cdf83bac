#include "history/analysis/changes.hpp"

namespace warpcheck {

std::string_view name_of(LaneChangeKind kind) {
  constexpr std::array names{"broke",  "mended", "status",    "removed", "added", "output",
                             "slower", "faster", "resources", "toolkit", "driver"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Setback setback) {
  constexpr std::array names{"", "new", "relapse", "coverage", "slower", "resources", "drift"};
  return names.at(static_cast<std::size_t>(setback));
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

std::vector<std::string_view> changed_between(const LaneHistory& history, const LaneSample& a, const LaneSample& b) {
  std::vector<std::string_view> changed;
  const auto compare = [&](std::string_view field, std::string_view before, std::string_view after) {
    if (!before.empty() && !after.empty() && before != after) changed.push_back(field);
  };
  compare("revision", history.runs()[a.run].revision, history.runs()[b.run].revision);
  compare("case_hash", history.text(a.case_hash), history.text(b.case_hash));
  compare("toolkit_version", a.environment->toolkit_version, b.environment->toolkit_version);
  compare("driver", a.environment->driver, b.environment->driver);
  compare("code_hash", history.text(a.code_hash), history.text(b.code_hash));
  return changed;
}

}  // namespace warpcheck
