#include "history/analysis/standard.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>

#include "history/analysis/slowdown.hpp"

namespace warpcheck {
namespace {

class ShortfallSearch {
 public:
  ShortfallSearch(const LaneHistory& history, RunIndex run, std::span<const RunIndex> earlier,
                  const Acceptances& accepted, Share share)
      : history_(history), run_(run), earlier_(earlier), accepted_(accepted), reach_(history, run) {
    reach_.is_partial |= share == Share::some_tests;
    reach_.is_one_job = share == Share::one_job;
    positions_[history.runs()[run].name] = run;
    for (const RunIndex other : earlier) {
      positions_[history.runs()[other].name] = other;
      const RunReach& reach = reaches_.try_emplace(other, history, other).first->second;
      beside_[LeftOut::by(reach_, reach)].push_back(other);
    }
  }

  std::vector<LaneChange> run(const std::vector<LaneIndex>& lanes) {
    std::vector<RunIndex> runs{run_};
    runs.insert(runs.end(), earlier_.begin(), earlier_.end());
    std::vector<bool> is_checked_now(history_.lanes().size());
    std::vector<LaneIndex> known;
    history_.for_each_batch(lanes, [&](const std::vector<LaneIndex>& batch) {
      std::vector<LaneTimes> times(batch.back() - batch.front() + 1);
      history_.walk(batch, runs, SampleColumns::timed, [&](Cards cards) {
        const LaneIndex lane = cards[0].lane;
        if (cards[0].run == run_) {
          is_checked_now[lane] = std::ranges::any_of(cards, is_checked, &LaneSample::status);
          if (std::ranges::count(cards, Status::xfail, &LaneSample::status) > 0) known.push_back(lane);
        }
        return is_checked_now[lane] ? add_times(cards, times[lane - batch.front()]) : Walk::stop;
      });
      for (const LaneTimes& own : times) add_slowdowns(own);
    });
    find_relapses(known);
    find_lost_gpus();
    std::vector<LaneIndex> unchecked = lanes;
    std::erase_if(unchecked, [&](LaneIndex lane) {
      return is_checked_now[lane] || !history_.lanes()[lane].bounds.has_seen(is_checked);
    });
    if (!unchecked.empty()) find_lost_lanes(unchecked);
    for (LaneChange& change : found_) change.is_standing = change.first_bad != name_of_run(run_);
    return std::move(found_);
  }

 private:
  const std::string& name_of_run(RunIndex run) const { return history_.runs()[run].name; }

  std::optional<RunIndex> position_of(const Acceptance& entry) const {
    const auto found = positions_.find(entry.run);
    return found == positions_.end() ? std::nullopt : std::optional(found->second);
  }

  // Returns the run before which nothing counts.
  RunIndex start_of(Acceptance::Kind kind, std::string_view case_name, const Slot& lane,
                    const std::string& toolkit_then) const {
    RunIndex start = 0;
    if (accepted_.empty()) return start;
    for (const Acceptance& entry : accepted_.named(case_name)) {
      const auto& [toolkit, arch, driver, model] = entry.where;
      if (entry.kind == kind && (toolkit == lane.toolkit || toolkit == toolkit_then) && arch == lane.arch &&
          driver == lane.driver_name && model == lane.device)
        start = std::max(start, position_of(entry).value_or(0));
    }
    return start;
  }

  bool is_void(Acceptance::Kind kind, const LaneSample& sample) const {
    const StoredLane& lane = history_.lanes()[sample.lane];
    return sample.run != run_ && sample.run < start_of(kind, lane.case_name, *lane.slot, sample.slot->toolkit);
  }

  // Returns the first run after that one which was asked for the same as the judged run.
  RunIndex first_run_after(RunIndex good) const {
    const auto alike = beside_.find({});
    if (alike == beside_.end()) return run_;
    const auto older = std::ranges::lower_bound(alike->second, good, std::greater());
    return older == alike->second.begin() ? run_ : *(older - 1);
  }

  void add_since(RunIndex good, LaneChange change) {
    change.last_good = name_of_run(good);
    change.first_bad = name_of_run(first_run_after(good));
    found_.push_back(std::move(change));
  }

  void find_lost_lanes(const std::vector<LaneIndex>& lanes) {
    const std::vector<LaneSample> now = history_.samples_in(run_, history_.all_lanes(), SampleColumns::timed);
    const Side side(history_, now);
    std::map<LaneIndex, std::vector<LaneSample>> last_checks;
    for (const auto& [left_out, runs] : beside_) {
      std::vector<LaneIndex> owed = lanes;
      std::erase_if(owed, [&, how = left_out](LaneIndex lane) { return side.leaves_out(lane, how); });
      history_.walk(owed, runs, SampleColumns::all, [&](Cards cards) {
        if (is_void(Acceptance::Kind::coverage, cards[0]) || side.checks(cards[0])) return Walk::stop;
        if (std::ranges::none_of(cards, is_checked, &LaneSample::status)) return Walk::on;
        std::vector<LaneSample>& last = last_checks[cards[0].lane];
        if (last.empty() || last[0].run < cards[0].run) last.assign(cards.begin(), cards.end());
        return Walk::stop;
      });
    }
    for (const auto& [lane, cards] : last_checks) {
      for (const LaneSample& before : cards) {
        if (is_checked(before.status)) add_lost(before, side.counterpart_of(before));
      }
    }
  }

  void add_lost(const LaneSample& before, const LaneSample* stand_in) {
    const auto after = stand_in != nullptr ? std::optional(history_.sample_at(*stand_in, run_)) : std::nullopt;
    const LaneChangeKind kind = !after                                                     ? LaneChangeKind::removed
                                : after->status == Status::fail && is_right(before.status) ? LaneChangeKind::broke
                                                                                           : LaneChangeKind::status;
    add_since(before.run, change_between(history_, &before, after ? &*after : nullptr, kind, Setback::coverage));
  }

  void find_lost_gpus() {
    if (!history_.has_every_case()) return;
    for (const auto& [model, cards] : reach_.gpus) {
      const RunIndex start = start_of(Acceptance::Kind::coverage, every_case, {.device = model}, "");
      std::pair<std::size_t, RunIndex> most{cards, run_};
      for (const auto& [left_out, runs] : beside_) {
        for (const RunIndex run : left_out.gpu_count ? std::vector<RunIndex>() : runs) {
          const auto had = reaches_.at(run).gpus.find(model);
          if (run >= start && had != reaches_.at(run).gpus.end() && had->second > cards)
            most = std::max(most, {had->second, run});
        }
      }
      if (most.first == cards) continue;
      add_since(most.second,
                {LaneChangeKind::removed, Setback::coverage, {std::string(every_case), {.device = model}}});
      found_.back().detail = fmt::format("only {} of {} GPUs took part", cards, most.first);
    }
  }

  Walk add_times(Cards cards, LaneTimes& times) const {
    if (is_void(Acceptance::Kind::slower, cards[0])) times.end_standard();
    if (times.has_all()) return Walk::stop;
    times.add(cards);
    if (times.needs_more(history_)) return Walk::on;
    times = {};
    return Walk::stop;
  }

  void add_slowdowns(const LaneTimes& times) {
    for (const Slowdown& slowdown : times.slowdowns()) {
      LaneSample before = history_.sample_at(slowdown.card, slowdown.standard_run);
      before.time_ms = slowdown.standard_ms;
      const LaneSample after = history_.sample_at(slowdown.card, run_);
      found_.push_back(change_between(history_, &before, &after, LaneChangeKind::slower, Setback::slower));
      date_change(found_.back(), history_, slowdown.card, slowdown.last_good, slowdown.first_bad);
    }
  }

  // A failure that was accepted as a steady one.
  struct Steady {
    LaneSample failure;
    std::optional<RunIndex> accepted_in;  // not known if that run has another label, or has been pruned
    std::optional<RunIndex> failed_in;    // the last run that the walk has come to
    bool has_relapsed = false;
  };

  std::optional<Steady> as_steady(const LaneSample& sample) const {
    std::optional<Steady> steady;
    const Result result = history_.result_of(sample);
    for (const Acceptance& entry : accepted_.named(result.case_name)) {
      if (sample.status != Status::xfail || entry.cause != result.cause || !entry.covers(result)) continue;
      if (entry.run.empty()) return std::nullopt;
      steady = {sample, std::max(steady ? steady->accepted_in : std::nullopt, position_of(entry))};
    }
    return steady;
  }

  void find_relapses(std::vector<LaneIndex> lanes) {
    std::erase_if(lanes, [&](LaneIndex lane) { return accepted_.named(history_.lanes()[lane].case_name).empty(); });
    std::map<LaneIndex, Steady> failures;
    for (const LaneSample& sample : history_.samples_in(run_, lanes, SampleColumns::all)) {
      if (auto steady = as_steady(sample)) failures.emplace(sample.lane, std::move(*steady));
    }
    // A build or a program has no result of its own while it is sound, so its finer lanes must tell.
    std::map<LaneIndex, Steady*> witnesses;
    for (auto& [lane, steady] : failures) {
      if (history_.lanes()[lane].bounds.has_seen(Status::xpass)) witnesses[lane] = &steady;
      for (const LaneIndex finer : history_.finer_lanes(lane)) witnesses[finer] = witnesses[lane] = &steady;
    }
    const auto watched = std::views::keys(witnesses);
    history_.walk({watched.begin(), watched.end()}, earlier_, SampleColumns::timed, [&](Cards cards) {
      Steady& steady = *witnesses.at(cards[0].lane);
      const RunIndex run = cards[0].run;
      if (steady.has_relapsed || run <= steady.accepted_in) return Walk::stop;
      if (history_.runs()[run].is_aside) return Walk::on;
      const bool is_own = cards[0].lane == steady.failure.lane;
      const bool passes = std::ranges::all_of(cards, is_right, &LaneSample::status);
      if (is_own && !passes) steady.failed_in = run;
      const bool was_accepted = steady.accepted_in || gravest(cards).status == Status::xpass;
      if (!passes || !was_accepted || run == steady.failed_in || (!is_own && reaches_.at(run).is_partial))
        return Walk::on;
      const LaneSample pass = history_.sample_at(cards[0], run);
      add_since(run, change_between(history_, &pass, &steady.failure, LaneChangeKind::broke, Setback::relapse));
      found_.back().lane = LaneKey::of(*found_.back().after);
      steady.has_relapsed = true;
      return Walk::stop;
    });
  }

  const LaneHistory& history_;
  RunIndex run_;
  std::span<const RunIndex> earlier_;
  const Acceptances& accepted_;
  RunReach reach_;
  std::map<RunIndex, RunReach> reaches_;
  std::map<LeftOut, std::vector<RunIndex>> beside_;  // the earlier runs, by what the judged one leaves out of them
  std::map<std::string_view, RunIndex> positions_;
  std::vector<LaneChange> found_;
};

}  // namespace

std::vector<LaneChange> shortfalls_of(const LaneHistory& history, const std::vector<LaneIndex>& lanes, RunIndex run,
                                      std::span<const RunIndex> earlier, const Acceptances& accepted, Share share) {
  return ShortfallSearch(history, run, earlier, accepted, share).run(lanes);
}

std::vector<RunIndex> runs_like(const LaneHistory& history, RunIndex run) {
  std::vector<RunIndex> runs = history.newest_first();
  std::erase_if(runs, [&, &own = history.runs()[run]](RunIndex other) {
    return other > run || history.runs()[other].label != own.label ||
           history.runs()[other].only_built != own.only_built;
  });
  return runs;
}

std::vector<LaneChange> open_shortfalls(const LaneHistory& history, const Acceptances& accepted) {
  std::map<std::string_view, RunIndex> latest;
  for (const RunIndex run : history.newest_first()) {
    if (!history.runs()[run].only_built) latest.emplace(history.runs()[run].label, run);
  }
  if (latest.size() > 1) latest.erase("");
  std::vector<LaneChange> open;
  std::set<std::pair<Setback, LaneKey>> listed;
  for (const auto& [label, newest] : latest) {
    const std::vector<RunIndex> runs = runs_like(history, newest);
    std::vector<LaneIndex> lanes = history.chosen_lanes();
    std::set<Scope> scopes;
    for (auto run = runs.begin(); run != runs.end(); ++run) {
      const RunReach reach(history, *run);
      if (scopes.contains(reach.scope)) continue;
      for (LaneChange& change : shortfalls_of(history, lanes, *run, {run + 1, runs.end()}, accepted)) {
        if (listed.insert({change.setback, change.lane}).second) open.push_back(std::move(change));
      }
      if (!reach.is_partial && !reach.is_narrowed) break;
      if (!reach.is_partial) scopes.insert(reach.scope);
      const std::vector<LaneSample> answered = history.samples_in(*run, lanes, SampleColumns::brief);
      std::erase_if(lanes,
                    [&](LaneIndex lane) { return std::ranges::binary_search(answered, lane, {}, &LaneSample::lane); });
    }
  }
  return open;
}

}  // namespace warpcheck
