#include "history/analysis/regressions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "history/analysis/standard.hpp"
#include "support/version.hpp"

namespace warpcheck {
namespace {

// Another cause, or a growth in resources, is no longer listed once it has lasted more runs than this.
constexpr std::size_t longest_look_back = 100;

// So many flaky results in a row are no longer chance.
constexpr std::size_t fewest_flaky_runs = 3;

// A known failure (`xfail`) is not red, because someone has already acknowledged it.
bool is_red(const Streak& streak) { return streak.is_failing() && streak.verdict == Status::fail; }

class RegressionSearch {
 public:
  RegressionSearch(const LaneHistory& history, const Streaks& streaks) : history_(history), streaks_(streaks) {}

  std::vector<LaneChange> run() {
    history_.for_each_case(history_.all_lanes(), [&](std::span<const LaneIndex> lanes) {
      const auto has_red = [&](LaneIndex lane) { return std::ranges::any_of(streaks_[lane], is_red); };
      if (std::ranges::none_of(lanes, has_red)) return;
      for (const LaneIndex lane : lanes) {
        for (const Streak& streak : streaks_[lane]) add_if_broken(streak);
      }
      for (const LaneChangeKind kind : {LaneChangeKind::toolkit, LaneChangeKind::driver}) compare_releases(kind, lanes);
    });
    add_flaky_spells();
    add_growths();
    return std::move(found_);
  }

 private:
  LaneChange& add(LaneChangeKind kind, const LaneCard& card, RunIndex good, RunIndex first_bad, RunIndex last_bad) {
    const Setback setback = kind == LaneChangeKind::resources ? Setback::resources : Setback::new_failure;
    const LaneSample before = history_.sample_at(card, good);
    const LaneSample after = history_.sample_at(card, last_bad);
    found_.push_back(change_between(history_, &before, &after, kind, setback));
    date_change(found_.back(), history_, card, good, first_bad);
    return found_.back();
  }

  void add_if_broken(const Streak& streak) {
    if (!is_red(streak) || !streak.slot->chosen) return;
    if (streak.last_good) {
      add(LaneChangeKind::broke, streak, *streak.last_good, *streak.first_bad, *streak.verdict_run);
      return;
    }
    // A lane that has never passed can still get worse, as when a wrong answer becomes a crash.
    LaneSample first = history_.sample_at(streak, *streak.verdict_run);
    if (first.run == streak.first_bad) return;
    std::size_t seen = 0;
    history_.walk({streak.lane}, runs_, SampleColumns::all, [&](Cards cards) {
      const auto has_cause = [&](const LaneSample& card) {
        return is_steady_failure(card.status) && card.cause == first.cause;
      };
      const LaneSample older = history_.sample_at(streak, cards[0].run);
      if (older.run >= first.run || !is_steady_failure(older.status)) return Walk::on;
      if (std::ranges::any_of(cards, has_cause)) {
        first.run = older.run;
        return ++seen > longest_look_back ? Walk::stop : Walk::on;
      }
      add(LaneChangeKind::broke, streak, older.run, first.run, *streak.verdict_run).detail =
          fmt::format("the cause was {}", history_.text(older.cause));
      return Walk::stop;
    });
  }

  // Compares each toolkit or driver with the next older one, on the same card and in lanes that are otherwise alike.
  void compare_releases(LaneChangeKind kind, std::span<const LaneIndex> lanes_of_case) {
    const bool by_toolkit = kind == LaneChangeKind::toolkit;
    using Verdict = std::pair<const Streak*, LaneSample>;
    std::map<Slot, std::map<std::string_view, Verdict, VersionLess>> places;
    for (const LaneIndex lane : lanes_of_case) {
      for (const Streak& streak : streaks_[lane]) {
        if (!streak.verdict_run) continue;
        Slot slot = *streak.slot;
        (by_toolkit ? slot.toolkit : slot.driver_name).clear();
        const Verdict own{&streak, history_.sample_at(streak, *streak.verdict_run)};
        const StoredEnvironment& place = *own.second.environment;
        // One release may be stored under two names, so the newer result is kept.
        Verdict& kept = places[slot].try_emplace(by_toolkit ? place.toolkit_value : place.driver, own).first->second;
        if (own.second.run > kept.second.run) kept = own;
      }
    }
    for (const auto& [place, releases] : places) {
      for (auto older = releases.begin(), newer = std::next(older); newer != releases.end(); older = newer++) {
        const LaneSample& good = older->second.second;
        const auto& [streak, bad] = newer->second;
        if (!is_red(*streak) || !bad.slot->chosen || is_steady_failure(good.status) || good.case_hash != bad.case_hash)
          continue;
        LaneChange& change = found_.emplace_back(change_between(history_, &good, &bad, kind, Setback::new_failure));
        change.detail = fmt::format("passes with {}, not with {}", older->first, newer->first);
        change.last_good = change.before->run;
        change.first_bad = history_.runs()[*streak->first_bad].name;
      }
    }
  }

  void add_flaky_spells() {
    struct Spell : LaneCard {
      std::vector<RunIndex> runs;
      bool has_ended = false;
    };
    std::map<LaneIndex, std::vector<Spell>> spells;
    const auto was_flaky = [&](LaneIndex lane) {
      return history_.lanes()[lane].slot->chosen && history_.lanes()[lane].bounds.has_seen(Status::flaky);
    };
    history_.walk(history_.lanes_where(was_flaky), runs_, SampleColumns::timed, [&](Cards cards) {
      const StoredRun& run = history_.runs()[cards[0].run];
      // A test that fails only after another passes when somebody runs it alone.
      if (run.is_aside || (run.has_chosen_tests && run.label.empty())) return Walk::on;
      std::vector<Spell>& own = spells[cards[0].lane];
      follow_cards(own, cards, [&](Spell& spell, const LaneSample& older) {
        if (spell.has_ended || !is_checked(older.status)) return;
        if (older.status == Status::flaky) return spell.runs.push_back(older.run);
        spell.has_ended = true;
        if (is_right(older.status) && spell.runs.size() >= fewest_flaky_runs)
          add(LaneChangeKind::broke, spell, older.run, spell.runs.back(), spell.runs.front());
      });
      return std::ranges::all_of(own, &Spell::has_ended) ? Walk::stop : Walk::on;
    });
  }

  void add_growths() {
    struct Growth {
      ResourceUse now;
      RunIndex newest = 0;
      RunIndex first_bad = 0;
      std::size_t runs = 0;
    };
    std::vector<Growth> growths(history_.lanes().size());
    const auto may_have_grown = [&](LaneIndex lane) {
      const StoredLane& stored = history_.lanes()[lane];
      return stored.slot->chosen && !std::ranges::all_of(streaks_[lane], &Streak::is_lean) &&
             (stored.bounds.least_registers || stored.bounds.least_spill);
    };
    history_.walk(history_.lanes_where(may_have_grown), runs_, SampleColumns::brief, [&](Cards cards) {
      const LaneSample& sample = cards[0];
      const LaneBounds& bounds = history_.lanes()[sample.lane].bounds;
      const ResourceUse use{sample.registers, sample.spill_bytes};
      Growth& growth = growths[sample.lane];
      if ((!use.registers && !use.spill_bytes) || history_.runs()[sample.run].is_aside) return Walk::on;
      if (growth.runs++ == 0) growth = {use, sample.run, sample.run, 1};
      if (!growth.now.exceeds(use)) {
        growth.first_bad = sample.run;
        const bool was_less = growth.now.exceeds(bounds.least_use());
        return was_less && growth.runs <= longest_look_back ? Walk::on : Walk::stop;
      }
      for (const Streak& streak : streaks_[sample.lane]) {
        if (history_.sample_at(streak, growth.newest).slot->card == streak.slot->card)
          add(LaneChangeKind::resources, streak, sample.run, growth.first_bad, growth.newest);
      }
      return Walk::stop;
    });
  }

  const LaneHistory& history_;
  const Streaks& streaks_;
  const std::vector<RunIndex> runs_ = history_.newest_first();
  std::vector<LaneChange> found_;
};

}  // namespace

std::vector<LaneChange> find_regressions(const LaneHistory& history, const Streaks& streaks,
                                         const Acceptances& accepted) {
  std::vector<LaneChange> found = RegressionSearch(history, streaks).run();
  std::ranges::move(open_shortfalls(history, accepted), std::back_inserter(found));
  return found;
}

}  // namespace warpcheck
