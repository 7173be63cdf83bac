#include "history/analysis/regressions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>

#include "history/analysis/lost_gpus.hpp"
#include "history/analysis/trends.hpp"
#include "support/text.hpp"
#include "support/version.hpp"

namespace warpcheck {
namespace {

class RegressionSearch {
 public:
  RegressionSearch(const LaneHistory& history, const std::vector<LaneStreak>& streaks)
      : history_(history), streaks_(streaks), uncovered_(streaks.size()) {}

  std::vector<Regression> run() {
    found_ = find_trend_regressions(history_);
    for (LaneIndex lane = 0; lane < streaks_.size(); ++lane) add_own_regressions(lane);
    const auto judged = history_.lanes_where([&](LaneIndex lane) { return streaks_[lane].verdict_run.has_value(); });
    history_.for_each_case(judged, [&](auto lanes) {
      for (const RegressionKind kind : {RegressionKind::toolkit, RegressionKind::driver})
        add_release_regressions(kind, lanes);
    });
    const auto toolkit_of = [&](LaneIndex lane) {
      return std::pair(history_.lanes()[lane].case_name, std::string_view(history_.lanes()[lane].slot->toolkit));
    };
    const auto live = history_.lanes_where([&](LaneIndex lane) { return streaks_[lane].latest_run.has_value(); });
    for_each_stretch(live, toolkit_of, [&](auto lanes) {
      for (const bool on_same_arch : {true, false}) add_builds_that_did_not_run(lanes, on_same_arch);
    });
    history_.for_each_case(live, [&](auto lanes) { add_tests_that_did_not_run(lanes); });
    add_lost_gpus();

    std::erase_if(found_, [&](const Regression& r) {
      return !history_.lanes()[r.lane].slot->chosen || !streaks_[r.lane].latest_run;
    });
    std::ranges::sort(found_, {}, [](const Regression& r) { return std::pair(r.kind, r.lane); });
    return std::move(found_);
  }

 private:
  // A known failure (`xfail`) is not red, because someone has already acknowledged it.
  bool is_red(LaneIndex lane) const { return streaks_[lane].is_failing() && streaks_[lane].verdict == Status::fail; }

  std::string evidence(LaneIndex lane, RunIndex run) const {
    const LaneSample sample = history_.sample_at(lane, run);
    std::string words(name_of(sample.status));
    if (sample.cause != 0) words += fmt::format("/{}", history_.text(sample.cause));
    if (sample.detail != 0) words += ": " + shorten(first_line(history_.text(sample.detail)), 200);
    return words;
  }

  void add(RegressionKind kind, LaneIndex lane, const LaneSample& good, const LaneSample& bad, std::string detail) {
    found_.push_back({kind, lane, good.run, bad.run, changed_between(history_, good, bad), std::move(detail)});
    if (kind == RegressionKind::coverage) uncovered_[lane] = true;
  }

  // A lane that has never passed can still get worse, as when a wrong answer becomes a crash.
  void add_change_of_cause(LaneIndex lane) {
    LaneSample first = history_.sample_at(lane, *streaks_[lane].verdict_run);
    if (first.run == streaks_[lane].first_bad) return;
    std::size_t seen = 0;
    history_.walk_back({lane}, SampleColumns::all, [&](const LaneSample& older) {
      if (!is_wrong(older.status)) return Walk::on;
      if (older.cause == first.cause) {
        first = older;
        return ++seen > regression_lifetime ? Walk::stop : Walk::on;
      }
      add(RegressionKind::status, lane, older, first,
          fmt::format("the cause was {}, and is now {}", history_.text(older.cause), evidence(lane, first.run)));
      return Walk::stop;
    });
  }
  void add_own_regressions(LaneIndex lane) {
    const LaneStreak& streak = streaks_[lane];
    const auto at = [&](std::optional<RunIndex> run) { return history_.sample_at(lane, *run); };
    if (is_red(lane) && streak.last_good) {
      add(RegressionKind::status, lane, at(streak.last_good), at(streak.first_bad),
          evidence(lane, *streak.verdict_run));
    }
    if (is_red(lane) && !streak.last_good) add_change_of_cause(lane);
    if (streak.last_checked && streak.first_unchecked && !history_.lanes()[lane].slot->device.empty()) {
      add(RegressionKind::coverage, lane, at(streak.last_checked), at(streak.first_unchecked),
          evidence(lane, *streak.latest_run));
    }
  }

  // Compares each toolkit or driver with the next older one, in slots that are otherwise alike.
  void add_release_regressions(RegressionKind kind, std::span<const LaneIndex> lanes_of_case) {
    if (std::ranges::none_of(lanes_of_case, [&](LaneIndex lane) { return is_red(lane); })) return;
    const bool by_toolkit = kind == RegressionKind::toolkit;
    using ByRelease = std::map<std::string_view, LaneSample, VersionLess>;
    std::map<Slot, ByRelease> places;
    for (const LaneIndex lane : lanes_of_case) {
      Slot slot = *history_.lanes()[lane].slot;
      (by_toolkit ? slot.toolkit : slot.driver_name).clear();
      const LaneSample sample = history_.sample_at(lane, *streaks_[lane].verdict_run);
      // One release may be stored under two names, so the newer result is kept.
      LaneSample& kept =
          places[slot]
              .try_emplace(by_toolkit ? sample.environment->toolkit_value : sample.environment->driver, sample)
              .first->second;
      if (sample.run > kept.run) kept = sample;
    }
    for (const auto& [place, releases] : places) {
      for (auto older = releases.begin(), newer = std::next(older); newer != releases.end(); older = newer++) {
        const LaneSample& good = older->second;
        const LaneSample& bad = newer->second;
        if (!is_red(bad.lane) || is_wrong(good.status) || good.case_hash != bad.case_hash) continue;
        add(kind, bad.lane, good, bad,
            fmt::format("passes with {}, not with {}: {}", older->first, newer->first, evidence(bad.lane, bad.run)));
        found_.back().first_bad = *streaks_[bad.lane].first_bad;
      }
    }
  }

  // Adds the regression of a lane that has had no result since `stand_in` began to have them in its place.
  void add_by_stand_in(RegressionKind kind, LaneIndex lane, LaneIndex stand_in) {
    const RunIndex last = *streaks_[lane].latest_run;
    RunIndex first = *streaks_[stand_in].latest_run;
    history_.walk_back({stand_in}, SampleColumns::brief, [&](const LaneSample& sample) {
      if (sample.run <= last) return Walk::stop;
      first = sample.run;
      return Walk::on;
    });
    add(kind, lane, history_.sample_at(lane, last), history_.sample_at(stand_in, first),
        evidence(stand_in, *streaks_[stand_in].latest_run));
  }

  // A build that is skipped, has an error or fits no GPU is recorded only once, in a lane with no device.
  // A case that is now only built may have changed its target.
  void add_builds_that_did_not_run(std::span<const LaneIndex> lanes_of_toolkit, bool on_same_arch) {
    for (const LaneIndex build : lanes_of_toolkit) {
      const StoredSlot& own = *history_.lanes()[build].slot;
      const LaneStreak& idle = streaks_[build];
      if (!own.device.empty() || is_checked(idle.latest)) continue;
      const auto ran_since = [&](LaneIndex lane) { return streaks_[lane].last_checked >= idle.latest_run; };
      const bool is_only_built = idle.latest == Status::built;
      if (is_only_built && std::ranges::any_of(lanes_of_toolkit, ran_since)) continue;
      for (const LaneIndex lane : lanes_of_toolkit) {
        const LaneStreak& streak = streaks_[lane];
        if (uncovered_[lane] || !is_checked(streak.latest) || streak.latest_run >= idle.latest_run) continue;
        if ((history_.lanes()[lane].slot->arch == own.arch) != on_same_arch) continue;
        if (is_only_built ? !left_out(*idle.latest_run, *streak.latest_run).any() : on_same_arch)
          add_by_stand_in(RegressionKind::coverage, lane, build);
      }
    }
  }

  LeftOut left_out(RunIndex run, RunIndex other) {
    const auto [answer, is_new] = left_out_.try_emplace({run, other});
    if (is_new) answer->second = left_out_beside(history_.database(), history_.runs()[run], history_.runs()[other]);
    return answer->second;
  }

  // A program that does not build or start has one result, in place of one for each test.
  void add_tests_that_did_not_run(std::span<const LaneIndex> lanes_of_case) {
    for (const LaneIndex program : lanes_of_case) {
      const LaneStreak& whole = streaks_[program];
      if (!is_wrong(whole.latest) && whole.latest != Status::skip && whole.latest != Status::error) continue;
      for (const LaneIndex test : history_.lanes_of_tests(program)) {
        const LaneStreak& streak = streaks_[test];
        if (!covers_test(*history_.lanes()[program].slot, *history_.lanes()[test].slot) ||
            streak.latest_run >= whole.latest_run || !is_checked(streak.latest) ||
            left_out(*whole.latest_run, *streak.latest_run).tests)
          continue;
        add_by_stand_in(is_red(program) && is_right(streak.latest) ? RegressionKind::status : RegressionKind::coverage,
                        test, program);
      }
    }
  }

  void add_lost_gpus() {
    for (const auto& [lane, first_missed] : lanes_of_lost_gpus(history_, streaks_)) {
      if (uncovered_[lane]) continue;
      const LaneSample last = history_.sample_at(lane, *streaks_[lane].latest_run);
      LaneSample absent = last;
      absent.run = first_missed;
      add(RegressionKind::coverage, lane, last, absent, "the GPU has given no results since");
    }
  }

  const LaneHistory& history_;
  const std::vector<LaneStreak>& streaks_;
  std::vector<bool> uncovered_;
  std::map<std::pair<RunIndex, RunIndex>, LeftOut> left_out_;
  std::vector<Regression> found_;
};

}  // namespace

std::string_view name_of(RegressionKind kind) {
  constexpr std::array names{"status", "toolkit", "driver", "coverage", "time", "resources"};
  return names.at(static_cast<std::size_t>(kind));
}

std::vector<Regression> find_regressions(const LaneHistory& history, const std::vector<LaneStreak>& streaks) {
  return RegressionSearch(history, streaks).run();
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
