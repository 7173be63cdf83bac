#include "history/analysis/diff.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "history/analysis/slowdown.hpp"
#include "history/analysis/standard.hpp"

namespace warpcheck {
namespace {

// A result on each side of a comparison. One is null if nothing on its side answers to the other.
struct SamplePair {
  const LaneSample* before = nullptr;
  const LaneSample* after = nullptr;
};

// What a lane's last passes say about how much it varies by itself.
struct LaneNoise {
  LaneSample newest;
  LaneTimes times;
  std::size_t passes = 0;
  struct Output : LaneCard {
    std::optional<LaneSample> newer;
  };
  std::vector<Output> outputs;
  bool output_varies = false;
};

bool outputs_differ(const LaneSample& a, const LaneSample& b) {
  return !a.output_hash.empty() && !b.output_hash.empty() && a.output_hash != b.output_hash;
}

bool times_may_differ(const LaneSample& a, const LaneSample& b) {
  return a.time_ms && b.time_ms &&
         std::max(*a.time_ms, *b.time_ms) > least_sudden_factor * std::min(*a.time_ms, *b.time_ms);
}

class ChangeSearch {
 public:
  ChangeSearch(const LaneHistory& history, Diff named, const std::vector<LaneSample>& after, LeftOut left_out)
      : history_(history), found_(std::move(named)), new_side_(history, after, found_.varied), left_out_(left_out) {}

  Diff run(const std::vector<LaneSample>& before, const std::vector<LaneSample>& after) {
    const std::vector<SamplePair> pairs = pairs_of(before, after);
    measure_noise(pairs);
    for (const SamplePair& pair : pairs) {
      const std::size_t known = found_.changes.size();
      examine(pair);
      if (found_.changes.size() > known) continue;
      ++found_.unchanged;
      if (pair.before->code_hash != pair.after->code_hash) ++found_.recompiled;
    }
    std::ranges::stable_sort(found_.changes, {}, &LaneChange::kind);
    return std::move(found_);
  }

 private:
  std::string_view name_of_case(const LaneSample& sample) const { return history_.lanes()[sample.lane].case_name; }

  std::vector<SamplePair> pairs_of(const std::vector<LaneSample>& before, const std::vector<LaneSample>& after) const {
    const Side old_side(history_, before, found_.varied);
    std::vector<SamplePair> pairs;
    std::vector<bool> is_paired(history_.lanes().size());
    for (const LaneSample& sample : after) {
      pairs.push_back({old_side.counterpart_of(sample), &sample});
      if (pairs.back().before != nullptr) is_paired[pairs.back().before->lane] = true;
    }
    for (const LaneSample& sample : before) {
      if (is_paired[sample.lane]) continue;
      const LaneSample* other = new_side_.counterpart_of(sample);
      if (other != nullptr && pairs[other - after.data()].before == nullptr) {
        pairs[other - after.data()].before = &sample;
      } else {
        pairs.push_back({&sample, other});
      }
    }
    return pairs;
  }

  bool is_lost(const LaneSample& before) const {
    return is_checked(before.status) && !new_side_.checks(before) && !new_side_.leaves_out(before.lane, left_out_);
  }

  // Reads the past of only those lanes whose time or output seems to have changed.
  void measure_noise(const std::vector<SamplePair>& pairs) {
    constexpr std::size_t most_passes = 20;
    std::vector<LaneIndex> lanes;
    RunIndex newest = 0;
    for (const auto& [a, b] : pairs) {
      if (a == nullptr || b == nullptr || !is_right(a->status)) continue;
      if (!times_may_differ(*a, *b) && !(a->case_hash == b->case_hash && outputs_differ(*a, *b))) continue;
      newest = std::max(newest, a->run);
      if (noise_.try_emplace(a->lane, LaneNoise{*a}).second) lanes.push_back(a->lane);
    }
    const std::vector<RunIndex> runs = history_.newest_first();
    history_.walk(lanes, std::span(runs).last(newest + 1), SampleColumns::all, [&](Cards cards) {
      LaneNoise& noise = noise_.at(cards[0].lane);
      if (cards[0].run > noise.newest.run) return Walk::on;
      if (cards[0].case_hash != noise.newest.case_hash) return Walk::stop;
      noise.times.add(cards);
      follow_cards(noise.outputs, cards, [&](LaneNoise::Output& output, const LaneSample& older) {
        if (!is_right(older.status)) return;
        noise.output_varies |=
            output.newer && outputs_differ(older, *output.newer) && is_same_trial(history_, older, *output.newer);
        output.newer = older;
      });
      return ++noise.passes < most_passes ? Walk::on : Walk::stop;
    });
  }

  void add(const SamplePair& pair, LaneChangeKind kind, Setback setback = Setback::none) {
    found_.changes.push_back(change_between(history_, pair.before, pair.after, kind, setback));
  }

  void examine(const SamplePair& pair) {
    if (pair.after == nullptr)
      return add(pair, LaneChangeKind::removed, is_lost(*pair.before) ? Setback::coverage : Setback::none);
    const LaneSample& b = *pair.after;
    if (pair.before == nullptr)
      return add(pair, LaneChangeKind::added, is_unexpected_failure(b.status) ? Setback::new_failure : Setback::none);
    const LaneSample& a = *pair.before;
    if (is_checked(a.status) && is_checked(b.status)) ++found_.checked_on_both;
    if (!found_.varied && a.environment != b.environment) note_upgrades(*a.environment, *b.environment);

    // A failure is new if it has another cause, or if the lane was only flaky and now fails outright.
    const bool is_old = is_unexpected_failure(b.status) && (a.status == Status::fail || a.status == b.status) &&
                        a.cause == b.cause && name_of_case(a) == name_of_case(b);
    if (is_old) found_.old_failures.insert({std::string(name_of_case(b)), *b.slot});
    const bool is_new = is_unexpected_failure(b.status) && !is_old;
    const bool is_unchecked = (a.lane != b.lane || !is_checked(b.status)) && is_lost(a);
    if (is_new || is_unchecked || a.status != b.status || a.cause != b.cause) {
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
    const auto is_bad = [&](Status status) {
      return is_unexpected_failure(status) || (found_.varied && status == Status::xfail);
    };
    if (!is_bad(from) && is_bad(to) && (is_checked(from) || is_unexpected_failure(to))) return LaneChangeKind::broke;
    return is_bad(from) && (is_right(to) || to == Status::built) ? LaneChangeKind::mended : LaneChangeKind::status;
  }

  void examine_output_and_time(const SamplePair& pair) {
    const LaneSample& a = *pair.before;
    const LaneSample& b = *pair.after;
    if (outputs_differ(a, b))
      add(pair, LaneChangeKind::output,
          a.case_hash == b.case_hash && !noise_.at(a.lane).output_varies ? Setback::drift : Setback::none);
    if (!(a.time_ms > 0 && b.time_ms > 0)) return;
    const bool is_noise = !times_may_differ(a, b) || noise_.at(a.lane).times.is_noise(*a.time_ms, *b.time_ms);
    found_.times.push_back({LaneKey{std::string(name_of_case(b)), *b.slot}, *b.time_ms / *a.time_ms, is_noise});
    if (!is_noise && b.time_ms > a.time_ms) add(pair, LaneChangeKind::slower, Setback::slower);
    if (!is_noise && b.time_ms < a.time_ms) add(pair, LaneChangeKind::faster);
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
  Side new_side_;
  LeftOut left_out_;
  std::map<LaneIndex, LaneNoise> noise_;
};

}  // namespace

Diff compare_samples(const LaneHistory& history, const std::vector<LaneSample>& before,
                     const std::vector<LaneSample>& after, Diff named, LeftOut left_out) {
  named.is_incomplete = std::ranges::count(after, Status::error, &LaneSample::status) > 0 ||
                        (!after.empty() && is_cut_short(history.database(), history.runs()[after.front().run]));
  return ChangeSearch(history, std::move(named), after, left_out).run(before, after);
}

Diff compare_runs(const LaneHistory& history, RunIndex before, RunIndex after) {
  const StoredRun& a = history.runs()[before];
  const StoredRun& b = history.runs()[after];
  Diff named{a.name, b.name};
  if (a.revision != b.revision) named.upgrades.insert(fmt::format("revision {} → {}", a.revision, b.revision));
  LeftOut left_out = LeftOut::by({history, after}, {history, before});
  left_out.tests |= a.only_built != b.only_built;
  named.changes = shortfalls_of(history, {}, after, {&before, 1}, {});
  const auto samples_in = [&](RunIndex run) {
    return history.samples_in(run, history.chosen_lanes(), SampleColumns::all);
  };
  return compare_samples(history, samples_in(before), samples_in(after), std::move(named), left_out);
}

}  // namespace warpcheck
