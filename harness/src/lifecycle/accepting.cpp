#include "lifecycle/accepting.hpp"

#include <algorithm>

#include "history/analysis/standard.hpp"
#include "model/failure_pattern.hpp"

namespace warpcheck {
namespace {

Acceptance entry_of(const LaneChange& shortfall) {
  const bool is_slower = shortfall.setback == Setback::slower;
  Acceptance entry{shortfall.lane.case_name, is_slower ? Acceptance::Kind::slower : Acceptance::Kind::coverage};
  if (const std::optional<Result>& result = is_slower ? shortfall.after : shortfall.before) {
    entry.case_name = result->case_name;
    entry.where = {result->toolkit, result->arch, result->driver_name, model_of(result->device, result->device_name)};
  } else {
    entry.where[3] = shortfall.lane.slot.device;
  }
  return entry;
}

// Removes the entries of a case that meet the test, and returns them.
std::vector<Acceptance> take_entries(Acceptances& entries, const std::string& case_name, const auto& test) {
  std::vector<Acceptance> taken;
  std::ranges::copy_if(entries.named(case_name), std::back_inserter(taken), test);
  for (const Acceptance& entry : taken) entries.erase(entry);
  return taken;
}

}  // namespace

Accepting::Accepting(const LaneHistory& history, Acceptances& entries, const Acceptances& all)
    : history_(history), entries_(entries), all_(all), run_(history.run_named("latest")) {
  for (const LaneSample& sample : history.samples_in(run_, history.chosen_lanes(), SampleColumns::all))
    results_[history.lanes()[sample.lane].case_name].push_back(history.result_of(sample));
}

// An entry should outlive a rented card and a driver's patch, unless the run shows that these matter.
Acceptance Accepting::entry_for(const Result& failure) const {
  const auto if_version = [](const std::string& text) { return is_version(text) ? text : ""; };
  Acceptance entry{
      .case_name = failure.case_name,
      .cause = failure.cause,
      .where = std::array{if_version(failure.toolkit_version), failure.arch,
                          version_prefix(if_version(failure.driver), 1), model_of(failure.device, failure.device_name)},
      // How far a test came before its time was up is chance.
      .message = failure.cause == Cause::timeout ? "" : failure_pattern(failure.detail)};
  // The compilers that a suite's packages bring do not excuse those of the toolkits.
  const auto has_toolkit = [](const Result& result) { return !result.toolkit.empty(); };
  if (!has_toolkit(failure) && !failure.cc.empty() && std::ranges::any_of(results_.at(failure.case_name), has_toolkit))
    entry.where[0] = VersionRange::none;
  for (const Result& other : results_.at(failure.case_name)) {
    if (!is_right(other.status) || !entry.covers(other)) continue;
    if (other.driver != failure.driver) {
      entry.where[2] = if_version(failure.driver);
    } else if (other.device != failure.device) {
      entry.where[3] = failure.device;
    }
  }
  return entry;
}

// A flake need not be `flaky` tonight, since both of its attempts may have failed.
std::set<std::string_view> Accepting::flaky_cases() const {
  constexpr std::size_t most_runs = 30;
  constexpr int fewest_spells = 3;
  std::vector<RunIndex> runs = runs_like(history_, run_);
  runs.resize(std::min(runs.size(), most_runs));
  std::set<std::string_view> flaky;
  std::map<LaneIndex, std::pair<int, bool>> spells;  // how many, and whether one is going on
  const auto has_failed = [&](LaneIndex lane) { return history_.lanes()[lane].bounds.has_seen(is_unexpected_failure); };
  history_.walk(history_.lanes_where(has_failed), runs, SampleColumns::brief, [&](Cards cards) {
    auto& [count, is_failing] = spells[cards[0].lane];
    const bool fails = std::ranges::any_of(cards, is_steady_failure, &LaneSample::status);
    if (fails || is_right(gravest(cards).status)) count += !std::exchange(is_failing, fails) && fails ? 1 : 0;
    if (count >= fewest_spells || std::ranges::count(cards, Status::flaky, &LaneSample::status) > 0)
      flaky.insert(history_.lanes()[cards[0].lane].case_name);
    return Walk::on;
  });
  return flaky;
}

bool Accepting::add_failure(Acceptance entry, const Result& failure) {
  const auto excuses_it = [&](const Acceptance& old) {
    return old.cause == failure.cause && old.covers(failure) && fits_pattern(failure.detail, old.message);
  };
  if (std::ranges::any_of(entries_.named(entry.case_name), excuses_it)) return false;
  // A number that has differed between two accepted failures is one that varies.
  const auto is_like_it = [&](const Acceptance& old) {
    return old.cause == entry.cause && old.where == entry.where && common_pattern(old.message, entry.message);
  };
  for (const Acceptance& old : take_entries(entries_, entry.case_name, is_like_it))
    entry.message = common_pattern(old.message, entry.message).value_or(entry.message);
  return entries_.insert(std::move(entry)).second;
}

std::vector<LaneChange> Accepting::accept_failures(const std::string& why) {
  const std::set<std::string_view> flaky = flaky_cases();
  const auto as_accepted = [&](Acceptance entry) {
    entry.run = flaky.contains(entry.case_name) ? "" : history_.runs()[run_].name;
    entry.why = why;
    return entry;
  };
  std::vector<LaneChange> accepted;
  for (const auto& [name, results] : results_) {
    for (const Result& result : results) {
      if (is_unexpected_failure(result.status) && add_failure(as_accepted(entry_for(result)), result))
        accepted.push_back({LaneChangeKind::broke, Setback::new_failure, LaneKey::of(result), {}, result});
    }
  }
  for (LaneChange& change : shortfalls(all_)) {
    if (change.setback != Setback::relapse) continue;
    const auto covers_it = [&](const Acceptance& old) {
      return old.cause == change.after->cause && old.covers(*change.after);
    };
    // The old entries stay, since another label may count from their runs.
    for (const Acceptance& old : take_entries(entries_, change.lane.case_name, covers_it))
      entries_.insert({old, as_accepted(old)});
    accepted.push_back(std::move(change));
  }
  return accepted;
}

std::vector<LaneChange> Accepting::shortfalls(const Acceptances& accepted) const {
  const std::vector<RunIndex> runs = runs_like(history_, run_);
  return shortfalls_of(history_, history_.chosen_lanes(), run_, std::span(runs).subspan(1), accepted);
}

std::vector<LaneChange> Accepting::accept_shortfalls(const std::string& why, const std::set<Setback>& kinds) {
  std::vector<LaneChange> accepted = shortfalls(all_);
  std::erase_if(accepted, [&](const LaneChange& change) { return !kinds.contains(change.setback); });
  for (const LaneChange& change : accepted) {
    Acceptance entry = entry_of(change);
    entry.run = history_.runs()[run_].name;
    entry.why = why;
    entries_.insert(std::move(entry));
  }
  return accepted;
}

std::size_t Accepting::prune(const std::set<std::string>& instances) {
  std::map<std::string_view, std::vector<const Result*>> by_case;
  for (const auto& [name, results] : results_) {
    // A program that failed as a whole now has a result for each test.
    for (const Result& result : results) {
      by_case[name].push_back(&result);
      if (!result.test.empty()) by_case[result.id().instance].push_back(&result);
    }
  }
  const auto passes = [&](const Acceptance& entry) {
    std::vector<const Result*> covered = by_case[entry.case_name];
    std::erase_if(covered,
                  [&](const Result* result) { return result->status == Status::skip || !entry.covers(*result); });
    return !covered.empty() && std::ranges::all_of(covered, is_right, &Result::status);
  };
  const auto has_gone = [&](const Acceptance& entry) {
    return !results_.contains(entry.case_name) &&
           std::ranges::none_of(TestId::readings_of(entry.case_name),
                                [&](const TestId& name) { return instances.contains(std::string(name.instance)); });
  };

  // Only a whole run shows that its label can do without an entry.
  std::set<std::string_view> own_runs;
  const RunReach reach(history_, run_);
  if (history_.is_whole() && !reach.is_partial && !reach.is_narrowed) {
    for (const RunIndex run : runs_like(history_, run_)) own_runs.insert(history_.runs()[run].name);
  }
  std::set<std::string> below;
  for (const LaneChange& change : shortfalls({})) below.insert(entry_of(change).case_name);
  const auto is_met = [&](const Acceptance& entry) {
    const auto has_times = [&] { return std::ranges::all_of(by_case[entry.case_name], is_right, &Result::status); };
    return own_runs.contains(entry.run) && !below.contains(entry.case_name) &&
           (entry.kind != Acceptance::Kind::slower || has_times());
  };

  std::vector<Acceptance> dropped;
  std::ranges::copy_if(entries_, std::back_inserter(dropped), [&](const Acceptance& entry) {
    return entry.kind == Acceptance::Kind::failure ? has_gone(entry) || passes(entry) : is_met(entry);
  });
  for (const Acceptance& entry : dropped) entries_.erase(entry);
  return dropped.size();
}

std::vector<const Result*> Accepting::covered_passes() const {
  std::vector<const Result*> covered;
  for (const auto& [name, results] : results_) {
    for (const Result& result : results) {
      const auto covers_it = [&](const Acceptance& entry) {
        return entry.kind == Acceptance::Kind::failure && entry.covers(result);
      };
      if (result.status == Status::pass && std::ranges::any_of(entries_.named(name), covers_it))
        covered.push_back(&result);
    }
  }
  return covered;
}

}  // namespace warpcheck
