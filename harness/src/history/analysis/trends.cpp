#include "history/analysis/trends.hpp"

#include <fmt/format.h>

#include "history/analysis/slowdown.hpp"

namespace warpcheck {
namespace {

// ResourceTrack and TimeTrack each take a lane's results newest first. `take` returns whether older results are needed.
class ResourceTrack {
 public:
  bool take(const LaneSample& sample, const LaneBounds& bounds) {
    const ResourceUse use{sample.registers, sample.spill_bytes};
    if (settled_ || (!use.registers && !use.spill_bytes)) {
      return !settled_ && (bounds.least_registers || bounds.least_spill);
    }
    if (seen_++ == 0) {
      now_ = use;
      settled_ = !now_.exceeds({bounds.least_registers, bounds.least_spill});
    } else if (now_.exceeds(use)) {
      before_ = use;
      last_good_ = sample.run;
      settled_ = true;
      return false;
    }
    first_bad_ = sample.run;
    settled_ |= seen_ > regression_lifetime;
    return !settled_;
  }

  std::optional<Regression> regression(LaneIndex lane) const {
    if (!last_good_) return std::nullopt;
    std::string detail;
    if (now_.has_more_registers_than(before_)) {
      detail = fmt::format("{} registers, up from {}", *now_.registers, *before_.registers);
    }
    if (now_.spills_more_than(before_)) {
      detail += fmt::format("{}{} bytes of spills, up from {}", detail.empty() ? "" : "; ", *now_.spill_bytes,
                            *before_.spill_bytes);
    }
    return Regression{RegressionKind::resources, lane, *last_good_, first_bad_, {}, detail};
  }

 private:
  ResourceUse now_;
  ResourceUse before_;
  std::size_t seen_ = 0;
  std::optional<RunIndex> last_good_;
  RunIndex first_bad_ = 0;
  bool settled_ = false;
};

class TimeTrack {
 public:
  bool take(const LaneSample& sample, const LaneBounds& bounds) {
    // The time of a kernel that gave a wrong answer is ignored.
    if (settled_ || !sample.time_ms || !is_right(sample.status)) return !settled_ && bounds.least_time;
    // A step can lie only within the unbroken stretch of newest slow times, which `slow_` counts. Judging the step
    // needs only `most_baseline_times` older times.
    if (slow_ == times_.size() && *sample.time_ms > bounds.least_time.value_or(0) * least_slowdown) ++slow_;
    settled_ = slow_ == 0;
    if (settled_) return false;
    times_.reserve(most_baseline_times + 4);
    runs_.reserve(most_baseline_times + 4);
    times_.push_back(*sample.time_ms);
    runs_.push_back(sample.run);
    settled_ = times_.size() == std::min(slow_, regression_lifetime) + most_baseline_times ||
               (slow_ < times_.size() && !may_hold_slowdown(times_, slow_));
    return !settled_;
  }

  std::optional<Regression> regression(LaneIndex lane) const {
    const auto found = find_slowdown(times_);
    if (!found || found->slow_results > regression_lifetime) return std::nullopt;
    return Regression{.kind = RegressionKind::time,
                      .lane = lane,
                      .last_good = runs_[found->slow_results],
                      .first_bad = runs_[found->slow_results - 1],
                      .detail = fmt::format("{:.4g} ms, up from {:.4g} ms; its noise allows {:.4g} ms", times_.front(),
                                            found->usual_ms, found->limit_ms)};
  }

 private:
  std::vector<double> times_;
  std::vector<RunIndex> runs_;
  std::size_t slow_ = 0;
  bool settled_ = false;
};

}  // namespace

std::vector<Regression> find_trend_regressions(const LaneHistory& history) {
  std::vector<std::pair<TimeTrack, ResourceTrack>> tracks(history.lanes().size());
  history.walk_back(history.chosen_lanes(), SampleColumns::brief, [&](const LaneSample& sample) {
    const LaneBounds& bounds = history.lanes()[sample.lane].bounds;
    auto& [time, resources] = tracks[sample.lane];
    const bool wants_times = time.take(sample, bounds);
    return resources.take(sample, bounds) || wants_times ? Walk::on : Walk::stop;
  });
  std::vector<Regression> found;
  for (LaneIndex lane = 0; lane < tracks.size(); ++lane) {
    if (auto slower = tracks[lane].first.regression(lane)) found.push_back(std::move(*slower));
    if (auto larger = tracks[lane].second.regression(lane)) found.push_back(std::move(*larger));
  }
  for (Regression& regression : found) {
    regression.changed = changed_between(history, history.sample_at(regression.lane, regression.last_good),
                                         history.sample_at(regression.lane, regression.first_bad));
  }
  return found;
}

}  // namespace warpcheck
