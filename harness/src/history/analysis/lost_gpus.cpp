#include "history/analysis/lost_gpus.hpp"

#include <algorithm>
#include <map>

#include "history/analysis/regressions.hpp"

namespace warpcheck {
namespace {

class LostGpuSearch {
 public:
  explicit LostGpuSearch(const LaneHistory& history) : history_(history), build_of_(history.lanes().size()) {
    for_each_build(history, [&](std::span<const LaneIndex> lanes) {
      for (const LaneIndex lane : lanes) build_of_[lane] = lanes.front();
    });
  }

  void add_if_lost(const std::vector<LaneIndex>& lanes, std::string_view label, RunIndex last_seen,
                   std::vector<AbsentLane>& absent) {
    std::vector<RunIndex> missed;
    for (RunIndex run = last_seen + 1; run < history_.runs().size() && missed.size() <= regression_lifetime; ++run) {
      if (could_have_used(history_.runs()[run], label, lanes.size())) missed.push_back(run);
    }
    if (missed.size() > regression_lifetime) return;
    for (const RunIndex run : missed) {
      const std::vector<bool>& done = builds_in(run);
      const auto was_done = [&](LaneIndex lane) { return done[build_of_[lane]]; };
      if (2 * std::ranges::count_if(lanes, was_done) <= std::ssize(lanes)) continue;
      for (const LaneIndex lane : lanes) {
        if (was_done(lane)) absent.push_back({lane, run});
      }
      return;
    }
  }

 private:
  bool could_have_used(const StoredRun& run, std::string_view label, std::size_t builds) const {
    if (run.label != label || run.state == RunState::running || 2 * run.counts.total() <= builds) return false;
    const auto parts = parts_of(history_.database(), run);
    return parts.empty() || std::ranges::any_of(parts, [](const RunPart& part) { return part.command != "build"; });
  }

  const std::vector<bool>& builds_in(RunIndex run) {
    const auto [entry, is_new] = builds_by_run_.try_emplace(run, build_of_.size());
    if (is_new) {
      const auto every_lane = history_.lanes_where([](LaneIndex) { return true; });
      for (const LaneSample& sample : history_.samples_in(run, every_lane, SampleColumns::brief)) {
        entry->second[build_of_[sample.lane]] = true;
      }
    }
    return entry->second;
  }

  const LaneHistory& history_;
  std::vector<LaneIndex> build_of_;  // for each lane, the first lane of the same build
  std::map<RunIndex, std::vector<bool>> builds_by_run_;
};

}  // namespace

std::vector<AbsentLane> lanes_of_lost_gpus(const LaneHistory& history, const std::vector<LaneStreak>& streaks) {
  struct Gpu {
    RunIndex last_seen = 0;
    std::map<std::string_view, std::vector<LaneIndex>> checked_by_label;
  };
  std::map<std::string_view, Gpu> gpus;
  for (LaneIndex lane = 0; lane < streaks.size(); ++lane) {
    const std::string& device = history.lanes()[lane].slot->device;
    const LaneStreak& streak = streaks[lane];
    if (device.empty() || device == cpu_device || !streak.latest_run) continue;
    Gpu& gpu = gpus[device];
    gpu.last_seen = std::max(gpu.last_seen, *streak.latest_run);
    if (is_checked(streak.latest)) gpu.checked_by_label[history.runs()[*streak.latest_run].label].push_back(lane);
  }
  LostGpuSearch search(history);
  std::vector<AbsentLane> absent;
  for (const auto& [device, gpu] : gpus) {
    for (const auto& [label, lanes] : gpu.checked_by_label) search.add_if_lost(lanes, label, gpu.last_seen, absent);
  }
  return absent;
}

}  // namespace warpcheck
