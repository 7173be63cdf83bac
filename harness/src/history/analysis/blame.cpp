#include "history/analysis/blame.hpp"

#include <algorithm>
#include <map>

#include "history/analysis/intermittent_faults.hpp"
#include "history/analysis/parameter_faults.hpp"

namespace warpcheck {
namespace {

// Blanks the case hashes, so that edited cases share one explanation although each has a different hash.
Separation shared_form(const Separation& separation) {
  Separation form{separation.factors, {}};
  for (FactorSetting setting : separation.bad) {
    setting[Factor::case_hash] = {};
    form.bad.insert(setting);
  }
  return form;
}

struct FaultsAlike {
  Separation form;
  bool exact = true;
  std::vector<const CaseFault*> faults;
};

// When several explanations fit a case equally well, the case joins the explanation that fits the most cases.
std::vector<FaultsAlike> group_by_explanation(const std::vector<const CaseFault*>& faults) {
  std::map<Separation, std::size_t> votes;
  for (const CaseFault* fault : faults) {
    for (const Separation& candidate : fault->explanations) ++votes[shared_form(candidate)];
  }
  std::map<Separation, std::vector<const CaseFault*>> by_form;
  for (const CaseFault* fault : faults) {
    const auto votes_for = [&](const Separation& candidate) { return votes[shared_form(candidate)]; };
    by_form[shared_form(std::ranges::max(fault->explanations, {}, votes_for))].push_back(fault);
  }
  std::vector<FaultsAlike> groups;
  groups.reserve(by_form.size());
  for (auto& [form, members] : by_form) groups.push_back({form, true, std::move(members)});
  return groups;
}

// Returns a one-factor explanation for each factor that has the same value in all of the group's failures.
std::vector<Separation> constant_factors(const FaultsAlike& group) {
  std::vector<Separation> found;
  for (const Factor factor : group.form.factors) {
    if (group.exact && values_of(group.form.bad, factor).size() == 1) {
      found.push_back({{factor}, {group.form.bad.begin()->only(std::array{factor})}});
    }
  }
  return found;
}

// Merges the most groups that share one factor value, and returns whether it merged any. A GPU that fails now and then
// gives each case a different explanation, and the GPU is all that those explanations have in common.
bool merge_largest_scatter(std::vector<FaultsAlike>& groups) {
  constexpr std::size_t fewest_to_merge = 3;
  std::map<Separation, std::size_t> shared_by;
  for (const FaultsAlike& group : groups) {
    for (const Separation& constant : constant_factors(group)) ++shared_by[constant];
  }
  const auto most = std::ranges::max_element(shared_by, {}, [](const auto& entry) { return entry.second; });
  if (most == shared_by.end() || most->second < fewest_to_merge) return false;
  FaultsAlike merged{most->first, false, {}};
  std::erase_if(groups, [&](const FaultsAlike& group) {
    if (std::ranges::count(constant_factors(group), merged.form) == 0) return false;
    merged.faults.insert(merged.faults.end(), group.faults.begin(), group.faults.end());
    return true;
  });
  groups.push_back(std::move(merged));
  return true;
}

// Returns the explanation with the bad values of all the faults, or nothing if one of them lacks it.
std::optional<Separation> shared_explanation(const FaultsAlike& alike, const Separation& form) {
  Separation shared{form.factors, {}};
  for (const CaseFault* fault : alike.faults) {
    const auto own = std::ranges::find(fault->explanations, form, shared_form);
    if (own == fault->explanations.end()) return std::nullopt;
    shared.bad.insert(own->bad.begin(), own->bad.end());
  }
  return shared;
}

BlameGroup describe_group(const LaneHistory& history, const FaultsAlike& alike) {
  const CaseFault& first = *alike.faults.front();
  BlameGroup group{.separation = shared_explanation(alike, alike.form).value_or(alike.form),
                   .exact = alike.exact,
                   .known = first.known,
                   .code = first.code};
  for (const Separation& other : first.explanations) {
    const auto rival = shared_explanation(alike, shared_form(other));
    if (alike.exact && rival && rival != group.separation) group.rivals.push_back(*rival);
  }
  for (const CaseFault* fault : alike.faults) {
    group.lanes.insert(group.lanes.end(), fault->lanes.begin(), fault->lanes.end());
    group.failures.insert(fault->failures.begin(), fault->failures.end());
    group.passes.insert(fault->passes.begin(), fault->passes.end());
    if (fault->code != group.code) group.code = CodeChange::unknown;
    if (fault->first_bad && (!group.broke_in || fault->first_bad < group.broke_in)) group.broke_in = fault->first_bad;
    if (fault->last_good && (!group.last_good || fault->last_good < group.last_good))
      group.last_good = fault->last_good;
    group.tally.failed += fault->tally.failed;
    group.tally.passed += fault->tally.passed;
  }
  group.exact &= group.tally.passed == 0;
  std::ranges::sort(group.lanes, {}, [](const Streak& streak) { return std::pair(streak.lane, streak.slot->card); });
  for (const Streak& streak : group.lanes) {
    const std::string_view name = history.lanes()[streak.lane].case_name;
    if (group.cases.empty() || group.cases.back() != name) group.cases.push_back(name);
  }
  return group;
}

}  // namespace

FactorValues BlameGroup::good_values(const Separation& explanation, Factor factor) const {
  FactorValues good = values_of(passes, factor);
  for (const std::string_view bad : values_of(explanation.bad, factor)) good.erase(bad);
  return good;
}

std::vector<BlameGroup> find_blame(const LaneHistory& history, const Streaks& streaks,
                                   std::optional<RunIndex> only_in) {
  std::vector<CaseFault> faults = find_intermittent_faults(history, streaks, only_in);
  std::set<std::string_view> explained;
  for (const CaseFault& fault : faults) explained.insert(history.lanes()[fault.lanes[0].lane].case_name);
  history.for_each_case(history.chosen_lanes(), [&](std::span<const LaneIndex> lanes) {
    for (CaseFault& fault : find_steady_faults(history, streaks, lanes, only_in)) {
      if (fault.known || !explained.contains(history.lanes()[lanes[0]].case_name)) faults.push_back(std::move(fault));
    }
  });
  explain_by_parameters(history, streaks, faults);
  std::vector<BlameGroup> groups;
  for (const bool known : {false, true}) {
    std::vector<const CaseFault*> chosen;
    for (const CaseFault& fault : faults) {
      if (fault.known == known) chosen.push_back(&fault);
    }
    auto alike = group_by_explanation(chosen);
    while (merge_largest_scatter(alike)) continue;
    for (const FaultsAlike& members : alike) groups.push_back(describe_group(history, members));
  }
  std::ranges::sort(groups, {}, [](const BlameGroup& group) {
    return std::tuple(group.known, -std::ssize(group.lanes), group.lanes.front().lane);
  });
  return groups;
}

}  // namespace warpcheck
