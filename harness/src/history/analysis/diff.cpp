#include "history/analysis/diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "history/analysis/instances_run.hpp"
#include "history/analysis/merged_baseline.hpp"
#include "history/analysis/pairing.hpp"
#include "history/analysis/regressions.hpp"
#include "history/analysis/slowdown.hpp"
#include "history/analysis/trends.hpp"
#include "support/errors.hpp"

namespace warpcheck {
namespace {

// What a lane's last passes say about how much it varies by itself.
struct LaneNoise {
  LaneSample newest;
  LaneSample oldest = newest;
  std::size_t passes = 0;
  std::vector<double> times;  // newest first
  bool output_varies = false;
};

bool outputs_differ(const LaneSample& a, const LaneSample& b) {
  return !a.output_hash.empty() && !b.output_hash.empty() && a.output_hash != b.output_hash;
}

bool times_may_differ(const LaneSample& a, const LaneSample& b) {
  return a.time_ms && b.time_ms && std::max(*a.time_ms, *b.time_ms) > least_slowdown * std::min(*a.time_ms, *b.time_ms);
}

class ChangeSearch {
 public:
  ChangeSearch(const LaneHistory& history, Diff named, const std::vector<LaneSample>& after,
               const LeftOutByLane& left_out)
      : history_(history), found_(std::move(named)), after_(after), left_out_(left_out) {}

  Diff run(const std::vector<SamplePair>& pairs) {
    measure_noise(pairs);
    for (const SamplePair& pair : pairs) {
      const std::size_t known = found_.changes.size();
      examine(pair);
      if (found_.changes.size() > known) continue;
      ++found_.unchanged;
      if (pair.before->code_hash != pair.after->code_hash) ++found_.recompiled;
    }
    // A program that has failed before is broken anew if its tests no longer run.
    for (const LaneKey& lane : stopped_programs_) found_.old_failures.erase(lane);
    std::ranges::stable_sort(found_.changes, {}, &LaneChange::kind);
    return std::move(found_);
  }

 private:
  std::string_view name_of_case(const LaneSample& sample) const { return history_.lanes()[sample.lane].case_name; }

  // Returns whether a test's result is followed by one of its program as a whole.
  bool has_only_its_program(const SamplePair& pair) const {
    return !history_.lanes()[pair.before->lane].id.test.empty() && history_.lanes()[pair.after->lane].id.test.empty();
  }

  LeftOut left_out_of(const LaneSample& before) const { return left_out_.empty() ? LeftOut() : left_out_[before.lane]; }

  bool is_lost(const LaneSample& gone) {
    if (!is_checked(gone.status)) return false;
    if (!instances_run_) {
      instances_run_.emplace(history_);
      for (const LaneSample& sample : after_) instances_run_->add(sample);
    }
    return !instances_run_->have_replaced(gone) && !instances_run_->excuse(gone, left_out_of(gone));
  }

  // Reads the past of only those lanes whose time or output seems to have changed.
  void measure_noise(const std::vector<SamplePair>& pairs) {
    std::vector<LaneIndex> lanes;
    RunIndex newest = 0;
    for (const auto& [a, b] : pairs) {
      if (a == nullptr || b == nullptr || !is_right(a->status)) continue;
      if (!times_may_differ(*a, *b) && !(a->case_hash == b->case_hash && outputs_differ(*a, *b))) continue;
      newest = std::max(newest, a->run);
      if (noise_.try_emplace(a->lane, LaneNoise{*a}).second) lanes.push_back(a->lane);
    }
    const auto take = [&](const LaneSample& sample) {
      LaneNoise& noise = noise_.at(sample.lane);
      if (sample.run > noise.newest.run || !is_right(sample.status)) return Walk::on;
      if (sample.case_hash != noise.newest.case_hash) return Walk::stop;
      if (sample.time_ms) noise.times.push_back(*sample.time_ms);
      if (outputs_differ(sample, noise.oldest)) {
        auto changed = changed_between(history_, sample, noise.oldest);
        std::erase(changed, "revision");
        noise.output_varies |= changed.empty();
      }
      noise.oldest = sample;
      return ++noise.passes < most_baseline_times ? Walk::on : Walk::stop;
    };
    history_.walk_back(lanes, SampleColumns::all, take, newest);
  }

  // A change is listed under the side that says more exactly where it is.
  LaneKey lane_of(const SamplePair& pair) const {
    const auto& [a, b] = pair;
    const bool is_vaguer =
        b == nullptr ||
        (a != nullptr && ((b->slot->device.empty() && !a->slot->device.empty()) || has_only_its_program(pair)));
    const LaneSample& shown = is_vaguer ? *a : *b;
    return {std::string(name_of_case(shown)), *shown.slot};
  }

  void add(const SamplePair& pair, LaneChangeKind kind, Setback setback = Setback::none) {
    LaneChange& change = found_.changes.emplace_back(LaneChange{kind, setback, lane_of(pair)});
    if (pair.before != nullptr) change.before = history_.result_of(*pair.before);
    if (pair.after != nullptr) change.after = history_.result_of(*pair.after);
    if (change.before && change.after) change.changed = changed_between(history_, *pair.before, *pair.after);
  }

  void examine(const SamplePair& pair) {
    if (pair.after == nullptr)
      return add(pair, LaneChangeKind::removed, is_lost(*pair.before) ? Setback::coverage : Setback::none);
    const LaneSample& b = *pair.after;
    if (pair.before == nullptr)
      return add(pair, LaneChangeKind::added, is_failure(b.status) ? Setback::new_failure : Setback::none);
    const LaneSample& a = *pair.before;
    if (is_checked(a.status) && is_checked(b.status)) ++found_.checked_on_both;
    if (!found_.varied && a.environment != b.environment) note_upgrades(*a.environment, *b.environment);

    // A failure is new if it has another cause, or if the lane was only flaky and now fails outright.
    const bool is_old = is_failure(b.status) && (a.status == Status::fail || a.status == b.status) &&
                        a.cause == b.cause && name_of_case(a) == name_of_case(b);
    if (is_old) found_.old_failures.insert({std::string(name_of_case(b)), *b.slot});
    const bool is_new = is_failure(b.status) && !is_old;
    const LeftOut left_out = left_out_of(a);
    const bool has_stopped =
        has_only_its_program(pair) && is_checked(a.status) && !is_right(b.status) && !left_out.tests;
    if (has_stopped) stopped_programs_.insert({std::string(name_of_case(b)), *b.slot});
    if (is_new || has_stopped || a.status != b.status || a.cause != b.cause) {
      const bool is_unchecked = is_checked(a.status) && (has_stopped || !is_checked(b.status)) &&
                                !((left_out.slots || left_out.tests) && b.status == Status::built);
      add(pair, kind_of_step(a.status, b.status),
          is_new         ? Setback::new_failure
          : is_unchecked ? Setback::coverage
                         : Setback::none);
      if (!is_right(a.status) || !is_right(b.status)) return;
    }
    // A wrong output often differs from run to run, and its time means nothing.
    if (is_right(a.status)) examine_output_and_time(pair);
    const auto differ = [](const auto& x, const auto& y) { return x && y && x != y; };
    if (differ(a.registers, b.registers) || differ(a.spill_bytes, b.spill_bytes)) {
      const bool grows = ResourceUse{b.registers, b.spill_bytes}.exceeds({a.registers, a.spill_bytes});
      add(pair, LaneChangeKind::resources, grows ? Setback::resources : Setback::none);
    }
  }

  // Between two runs, `known` is an edit that breaks and mends nothing. Between two sides, it only labels a wrong
  // answer.
  LaneChangeKind kind_of_step(Status from, Status to) const {
    const auto is_bad = [&](Status status) { return is_failure(status) || (found_.varied && status == Status::xfail); };
    if (!is_bad(from) && is_bad(to) && (is_checked(from) || is_failure(to))) return LaneChangeKind::broke;
    return is_bad(from) && (is_right(to) || to == Status::built) ? LaneChangeKind::mended : LaneChangeKind::status;
  }

  void examine_output_and_time(const SamplePair& pair) {
    const LaneSample& a = *pair.before;
    const LaneSample& b = *pair.after;
    if (outputs_differ(a, b))
      add(pair, LaneChangeKind::output,
          a.case_hash == b.case_hash && !noise_.at(a.lane).output_varies ? Setback::drift : Setback::none);
    if (!(a.time_ms > 0 && b.time_ms > 0)) return;
    TimeRatio& time = found_.times.emplace_back(TimeRatio{lane_of(pair), *b.time_ms / *a.time_ms});
    if (!times_may_differ(a, b)) return;
    const TimeBand band = band_around(noise_.at(a.lane).times);
    time.is_noise = b.time_ms >= band.low_ms && b.time_ms <= band.high_ms;
    if (b.time_ms > band.high_ms) add(pair, LaneChangeKind::slower, Setback::slower);
    if (b.time_ms < band.low_ms) add(pair, LaneChangeKind::faster);
  }

  void note_upgrades(const StoredEnvironment& a, const StoredEnvironment& b) {
    const auto differ = [](const std::string& x, const std::string& y) { return !x.empty() && !y.empty() && x != y; };
    if (differ(a.toolkit_version, b.toolkit_version))
      found_.upgrades.insert(fmt::format("toolkit {} → {}", a.toolkit_version, b.toolkit_version));
    if (differ(a.driver, b.driver))
      found_.upgrades.insert(
          fmt::format("driver {} → {} on {}", a.driver, b.driver, b.host.empty() ? b.device : b.host));
  }

  const LaneHistory& history_;
  Diff found_;
  const std::vector<LaneSample>& after_;
  const LeftOutByLane& left_out_;
  std::optional<InstancesRun> instances_run_;  // made when a lane is first missed
  std::set<LaneKey> stopped_programs_;
  std::map<LaneIndex, LaneNoise> noise_;
};

}  // namespace

std::string_view name_of(LaneChangeKind kind) {
  constexpr std::array names{"broke",  "mended", "status", "removed",  "added",
                             "output", "slower", "faster", "resources"};
  return names.at(static_cast<std::size_t>(kind));
}

std::string_view name_of(Setback setback) {
  constexpr std::array names{"", "new", "coverage", "slower", "resources", "drift"};
  return names.at(static_cast<std::size_t>(setback));
}

FailOn FailOn::of(const std::vector<std::string>& words) {
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
  if (has("any") && has("new")) throw InputError("--fail-on takes `any` or `new`, not both");
  FailOn fail_on{has("new")};
  for (const Setback setback : setbacks_besides_failures) {
    if (has(name_of(setback))) fail_on.setbacks.insert(setback);
  }
  return fail_on;
}

Diff compare_samples(const LaneHistory& history, const std::vector<LaneSample>& before,
                     const std::vector<LaneSample>& after, Diff named, const LeftOutByLane& left_out) {
  const std::vector<SamplePair> pairs = pair_samples(history, before, after, named.varied);
  named.is_incomplete = std::ranges::count(after, Status::error, &LaneSample::status) > 0 ||
                        (!after.empty() && is_cut_short(history.database(), history.runs()[after.front().run]));
  return ChangeSearch(history, std::move(named), after, left_out).run(pairs);
}

Diff compare_runs(const LaneHistory& history, const std::vector<RunIndex>& before, RunIndex after, LeftOut left_out) {
  const StoredRun& a = history.runs()[before.front()];
  const StoredRun& b = history.runs()[after];
  Diff named{a.name, b.name};
  if (a.revision != b.revision) named.upgrades.insert(fmt::format("revision {} → {}", a.revision, b.revision));
  const MergedBaseline baseline(history, before, after, left_out);
  return compare_samples(history, baseline.samples,
                         history.samples_in(after, history.chosen_lanes(), SampleColumns::all), std::move(named),
                         baseline.left_out);
}

}  // namespace warpcheck
