#include "history/analysis/run_diff.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warpcheck {
namespace {

std::optional<LaneChangeKind> change_between(const LaneSample& a, const LaneSample& b) {
  const auto differ = [](const auto& x, const auto& y) { return x && y && x != y; };
  if (!is_failure(a.status) && is_failure(b.status)) return LaneChangeKind::broke;
  if (is_failure(a.status) && (is_right(b.status) || b.status == Status::built)) return LaneChangeKind::mended;
  if (a.status != b.status || a.cause != b.cause) return LaneChangeKind::status;
  // Only right outputs are compared, because a wrong output often differs from run to run.
  if (is_right(a.status) && !a.output_hash.empty() && !b.output_hash.empty() && a.output_hash != b.output_hash) {
    return LaneChangeKind::output;
  }
  if (differ(a.registers, b.registers) || differ(a.spill_bytes, b.spill_bytes)) return LaneChangeKind::resources;
  return std::nullopt;
}

void note_upgrades(const StoredEnvironment& a, const StoredEnvironment& b, std::set<std::string>& upgrades) {
  const auto differ = [](const std::string& x, const std::string& y) { return !x.empty() && !y.empty() && x != y; };
  if (differ(a.toolkit_version, b.toolkit_version)) {
    upgrades.insert(fmt::format("toolkit {} → {}", a.toolkit_version, b.toolkit_version));
  }
  if (differ(a.driver, b.driver)) {
    upgrades.insert(fmt::format("driver {} → {} on {}", a.driver, b.driver, b.host.empty() ? b.device : b.host));
  }
}

}  // namespace

std::string_view name_of(LaneChangeKind kind) {
  constexpr std::array names{"broke", "mended", "status", "removed", "added", "output", "resources"};
  return names.at(static_cast<std::size_t>(kind));
}

RunDiff diff_runs(const LaneHistory& history, RunIndex before, RunIndex after) {
  const auto old_samples = history.samples_in(before, history.chosen_lanes(), SampleColumns::all);
  const auto new_samples = history.samples_in(after, history.chosen_lanes(), SampleColumns::all);
  RunDiff diff;
  std::set<std::pair<const StoredEnvironment*, const StoredEnvironment*>> moves;
  auto a = old_samples.begin();
  auto b = new_samples.begin();
  while (a != old_samples.end() || b != new_samples.end()) {
    if (b == new_samples.end() || (a != old_samples.end() && a->lane < b->lane)) {
      diff.changes.push_back({LaneChangeKind::removed, a->lane, *a, std::nullopt});
      ++a;
    } else if (a == old_samples.end() || b->lane < a->lane) {
      diff.changes.push_back({LaneChangeKind::added, b->lane, std::nullopt, *b});
      ++b;
    } else {
      moves.emplace(a->environment, b->environment);
      if (const auto kind = change_between(*a, *b)) {
        diff.changes.push_back({*kind, a->lane, *a, *b});
      } else {
        ++diff.unchanged;
        if (a->code_hash != b->code_hash) ++diff.recompiled;
      }
      ++a;
      ++b;
    }
  }
  for (const auto& [from, to] : moves) note_upgrades(*from, *to, diff.upgrades);
  std::ranges::sort(diff.changes, {}, [](const LaneChange& change) { return std::pair(change.kind, change.lane); });
  return diff;
}

}  // namespace warpcheck
